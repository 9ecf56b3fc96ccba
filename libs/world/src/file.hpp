#pragma once

#include <fcntl.h>

#include <filesystem>
#include <utility>

#include "worldhold/base/bytes.hpp"
#include "worldhold/base/error.hpp"

namespace worldhold::world {

/// Says "cannot ACTION PATH" and why.
tl::unexpected<Error> file_error(std::string_view action, const std::filesystem::path& path, int cause = errno);

class File {
 public:
  /// `flags` are those of open(2). A file that this makes has the permissions `mode`.
  [[nodiscard]] static Result<File> open(const std::filesystem::path& path, int flags, int mode = 0644);
  File(File&& other) noexcept : path_(std::move(other.path_)), number_(std::exchange(other.number_, -1)) {}
  ~File();

  [[nodiscard]] Result<void> write(Bytes bytes);
  /// Fewer than `count` only at the file's end.
  [[nodiscard]] Result<Buffer> read(std::size_t count);
  [[nodiscard]] Result<void> sync();

  /// Each byte is a lock of its own, held until this object or its process goes. False: someone else has it.
  [[nodiscard]] Result<bool> lock(int byte, bool wait);
  bool locked_elsewhere(int byte) const;

 private:
  File(std::filesystem::path path, int number) : path_(std::move(path)), number_(number) {}

  std::filesystem::path path_;
  int number_;
};

[[nodiscard]] Result<std::string> read_small_file(const std::filesystem::path& path);
/// A crash leaves the old contents or the new.
[[nodiscard]] Result<void> replace_file(const std::filesystem::path& path, std::string_view text, int mode = 0644);
/// Makes the names in a folder durable.
[[nodiscard]] Result<void> sync_folder(const std::filesystem::path& folder);

/// Whether a relative path names something within the folder that it starts from.
inline bool stays_inside(const std::filesystem::path& path) {
  return !path.empty() && path.is_relative() && *path.lexically_normal().begin() != "..";
}

}  // namespace worldhold::world
