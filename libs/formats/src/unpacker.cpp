#include "unpacker.hpp"

#include <libdeflate.h>
#include <lz4.h>
#include <xxhash.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <optional>

#include "input_file.hpp"
#include "limits.hpp"

namespace worldhold::formats {
namespace {

/// The size that an attempt gave, or nothing if it needs more room.
using Attempted = Result<std::optional<std::size_t>>;

tl::unexpected<Error> bad_stream(std::string_view kind) {
  return fail(Errc::corrupt, "its " + std::string(kind) + " stream is cut short or damaged");
}

struct Lz4Block {
  bool packed = false;
  std::uint32_t plain_bytes = 0, checksum = 0;
  Bytes bytes;
};

/// An empty block ends the stream.
Lz4Block read_lz4_block(ByteReader& in) {
  if (text_of(in.raw(8)) != "LZ4Block") in.reject();
  const int method = in.fixed<std::uint8_t>() >> 4;
  const auto stored_bytes = in.fixed<std::uint32_t>(), plain_bytes = in.fixed<std::uint32_t>();
  if (method == 1 ? stored_bytes != plain_bytes : method != 2) in.reject();
  const Lz4Block block{method == 2, plain_bytes, in.fixed<std::uint32_t>(), in.raw(stored_bytes)};
  return in.ok() ? block : Lz4Block{};
}

}  // namespace

Unpacker::Unpacker()
    : deflate_(libdeflate_alloc_decompressor(), &libdeflate_free_decompressor), zstd_(nullptr, &ZSTD_freeDCtx) {}

std::uint8_t* Unpacker::room_for(std::size_t bytes) {
  if (bytes > capacity_ || !room_) {
    room_.reset();
    room_ = std::make_unique_for_overwrite<std::uint8_t[]>(bytes);
    capacity_ = bytes;
  }
  return room_.get();
}

template <class Attempt>
Result<Bytes> Unpacker::with_growing_room(std::size_t first_bytes, std::size_t bytes_max, Attempt&& attempt) {
  for (std::size_t room = std::max({first_bytes, capacity_, std::size_t{256} << 10});; room *= 4) {
    room = std::min(room, bytes_max);
    const Attempted size = attempt(room_for(room), room);
    if (!size) return fail(size.error());
    if (const auto& fitted = *size) return Bytes(room_.get(), *fitted);
    if (room == bytes_max) return over_limit("unpacked, it is", bytes_max);
  }
}

Result<Bytes> Unpacker::zlib(ByteReader& in, std::size_t bytes_max, std::size_t bytes_expected) {
  const Bytes packed = in.rest();
  const std::size_t first_bytes = std::min(bytes_expected, packed.size() * deflate_ratio_max);
  return with_growing_room(first_bytes, bytes_max, [&](std::uint8_t* out, std::size_t room) -> Attempted {
    std::size_t used = 0, size = 0;
    const auto outcome =
        libdeflate_zlib_decompress_ex(deflate_.get(), packed.data(), packed.size(), out, room, &used, &size);
    if (outcome == LIBDEFLATE_INSUFFICIENT_SPACE) return std::nullopt;
    if (outcome != LIBDEFLATE_SUCCESS) return bad_stream("zlib");
    in.raw(used);
    return size;
  });
}

Result<Bytes> Unpacker::gzip(Bytes in, std::size_t bytes_max) {
  if (in.size() < 18) return bad_stream("gzip");
  // The last four bytes state the size, unless the end is missing.
  const std::size_t size = load<std::uint32_t>(&in[in.size() - 4]);
  if (size > in.size() * deflate_ratio_max) return bad_stream("gzip");
  if (size > bytes_max) return over_limit("it is cut short or, unpacked,", bytes_max);
  std::uint8_t* out = room_for(size);
  const auto outcome = libdeflate_gzip_decompress(deflate_.get(), in.data(), in.size(), out, size, nullptr);
  if (outcome != LIBDEFLATE_SUCCESS) return bad_stream("gzip");
  return Bytes(out, size);
}

Result<Bytes> Unpacker::zstd(Bytes in, std::size_t bytes_max) {
  if (!zstd_) zstd_.reset(ZSTD_createDCtx());
  return with_growing_room(0, bytes_max, [&](std::uint8_t* out, std::size_t room) -> Attempted {
    const std::size_t size = ZSTD_decompressDCtx(zstd_.get(), out, room, in.data(), in.size());
    if (ZSTD_getErrorCode(size) == ZSTD_error_dstSize_tooSmall) return std::nullopt;
    if (ZSTD_isError(size) != 0) return bad_stream("zstd");
    return size;
  });
}

Result<Bytes> Unpacker::lz4_blocks(Bytes in, std::size_t bytes_max) {
  std::vector<Lz4Block> blocks;
  std::size_t size = 0;
  ByteReader reader(in);
  for (Lz4Block block = read_lz4_block(reader); block.plain_bytes != 0; block = read_lz4_block(reader)) {
    blocks.push_back(block);
    size += block.plain_bytes;
  }
  if (!reader.ok()) return bad_stream("LZ4");
  if (size > bytes_max) return over_limit("unpacked, it is", bytes_max);

  std::uint8_t* out = room_for(size);
  for (const Lz4Block& block : blocks) {
    const auto plain_bytes = static_cast<int>(block.plain_bytes);
    if (!block.packed) {
      std::copy(block.bytes.begin(), block.bytes.end(), out);
    } else if (LZ4_decompress_safe(text_of(block.bytes).data(), reinterpret_cast<char*>(out),
                                   static_cast<int>(block.bytes.size()), plain_bytes) != plain_bytes) {
      return bad_stream("LZ4");
    }
    // lz4-java keeps only 28 bits of the hash.
    if ((XXH32(out, block.plain_bytes, 0x9747b28c) ^ block.checksum) << 4 != 0) return bad_stream("LZ4");
    out += block.plain_bytes;
  }
  return Bytes(room_.get(), size);
}

}  // namespace worldhold::formats
