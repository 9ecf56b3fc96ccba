#include "file.hpp"

#include <fmt/core.h>
#include <unistd.h>

namespace worldhold::world {
namespace {

constexpr std::size_t small_file_bytes_max = 1 << 18;

struct flock range_of(int byte) {
  return {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
}

}  // namespace

tl::unexpected<Error> file_error(std::string_view action, const std::filesystem::path& path, int cause) {
  const bool full = cause == ENOSPC || cause == EDQUOT || cause == EFBIG;
  return fail(full              ? Errc::disk_full
              : cause == ENOENT ? Errc::not_found
                                : Errc::io,
              fmt::format("cannot {} {}: {}", action, path.string(), std::generic_category().message(cause)));
}

Result<File> File::open(const std::filesystem::path& path, int flags, int mode) {
  const int number = ::open(path.c_str(), flags | O_CLOEXEC, mode);
  if (number < 0) return file_error("open", path);
  return File(path, number);
}

File::~File() {
  if (number_ >= 0) ::close(number_);
}

Result<void> File::write(Bytes bytes) {
  while (!bytes.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(::write(number_, bytes.data(), bytes.size()));
    if (written < 0) return file_error("write", path_);
    bytes = bytes.subspan(written);
  }
  return {};
}

Result<Buffer> File::read(std::size_t count) {
  Buffer bytes(count);
  for (std::size_t filled = 0; filled < bytes.size();) {
    const ssize_t got = TEMP_FAILURE_RETRY(::read(number_, &bytes[filled], bytes.size() - filled));
    if (got < 0) return file_error("read", path_);
    if (got == 0) bytes.resize(filled);
    filled += got;
  }
  return bytes;
}

Result<void> File::sync() {
  if (::fsync(number_) != 0) return file_error("save", path_);
  return {};
}

Result<bool> File::lock(int byte, bool wait) {
  struct flock range = range_of(byte);
  if (TEMP_FAILURE_RETRY(::fcntl(number_, wait ? F_OFD_SETLKW : F_OFD_SETLK, &range)) == 0) return true;
  if (errno == EAGAIN || errno == EACCES) return false;
  return file_error("lock", path_);
}

bool File::locked_elsewhere(int byte) const {
  struct flock range = range_of(byte);
  return ::fcntl(number_, F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
}

Result<std::string> read_small_file(const std::filesystem::path& path) {
  const auto bytes = File::open(path, O_RDONLY).and_then([](File file) { return file.read(small_file_bytes_max); });
  if (!bytes) return fail(bytes.error());
  if (bytes->size() == small_file_bytes_max) return fail(Errc::too_large, path.string() + " is larger than 256 KB");
  return std::string(text_of(*bytes));
}

Result<void> replace_file(const std::filesystem::path& path, std::string_view text, int mode) {
  const std::filesystem::path draft = path.string() + ".new";
  ::unlink(draft.c_str());
  auto written = File::open(draft, O_WRONLY | O_CREAT | O_EXCL, mode).and_then([&](File file) {
    return file.write(bytes_of(text)).and_then([&] { return file.sync(); });
  });
  if (!written) return written;
  if (::rename(draft.c_str(), path.c_str()) != 0) return file_error("replace", path);
  return sync_folder(path.parent_path());
}

Result<void> sync_folder(const std::filesystem::path& folder) {
  return File::open(folder, O_RDONLY | O_DIRECTORY).and_then([](File file) { return file.sync(); });
}

}  // namespace worldhold::world
