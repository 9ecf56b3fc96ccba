#pragma once

#include <memory>

#include "worldhold/base/bytes.hpp"
#include "worldhold/base/error.hpp"

struct libdeflate_decompressor;
struct ZSTD_DCtx_s;

namespace worldhold::formats {

/// Decompresses untrusted bytes into a buffer of its own, which lasts until the next call. One thread at a time.
class Unpacker {
 public:
  Unpacker();

  /// Takes one stream off the front of `in`. `bytes_expected` only saves work.
  [[nodiscard]] Result<Bytes> zlib(ByteReader& in, std::size_t bytes_max, std::size_t bytes_expected = 0);
  [[nodiscard]] Result<Bytes> gzip(Bytes in, std::size_t bytes_max);
  [[nodiscard]] Result<Bytes> zstd(Bytes in, std::size_t bytes_max);
  /// What lz4-java's LZ4BlockOutputStream writes.
  [[nodiscard]] Result<Bytes> lz4_blocks(Bytes in, std::size_t bytes_max);

 private:
  std::uint8_t* room_for(std::size_t bytes);
  template <class Attempt>
  Result<Bytes> with_growing_room(std::size_t first_bytes, std::size_t bytes_max, Attempt&& attempt);

  std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> deflate_;
  std::unique_ptr<ZSTD_DCtx_s, std::size_t (*)(ZSTD_DCtx_s*)> zstd_;
  std::unique_ptr<std::uint8_t[]> room_;  // Not a vector, which would touch pages that a lying size never fills.
  std::size_t capacity_ = 0;
};

}  // namespace worldhold::formats
