#pragma once

#include <zlib.h>

#include <cstdio>
#include <filesystem>

#include "worldhold/base/bytes.hpp"
#include "worldhold/base/error.hpp"

namespace worldhold::formats {

/// Written under another name, and put in place only by commit(). A failed write shows there too.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// The first failure so far, such as a missing folder.
  [[nodiscard]] Result<void> status() const;
  void write(Bytes bytes);
  /// Later writes go over what lies at this offset.
  void seek(long offset);
  [[nodiscard]] Result<void> commit();

 private:
  void check(bool succeeded);

  std::filesystem::path path_, draft_;
  std::FILE* file_ = nullptr;
  int error_ = 0;
};

/// Compresses into a file as it goes.
class DeflateStream {
 public:
  enum class Wrapper : std::uint8_t { zlib, gzip };
  DeflateStream(OutputFile& file, Wrapper wrapper);
  DeflateStream(const DeflateStream&) = delete;
  DeflateStream& operator=(const DeflateStream&) = delete;
  ~DeflateStream() { deflateEnd(&stream_); }

  /// Append to it, and call pump() now and then.
  Buffer pending;
  void pump();
  void finish() { compress(Z_FINISH); }

 private:
  void compress(int flush);

  OutputFile& file_;
  z_stream stream_{};
};

}  // namespace worldhold::formats
