#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include "worldhold/store/disk.hpp"

namespace worldhold::store {
namespace {

using Path = Disk::Path;

tl::unexpected<Error> system_failure(const char* action, const Path& path, int number = errno) {
  const Errc code = number == ENOSPC || number == EDQUOT ? Errc::disk_full
                    : number == ENOENT                   ? Errc::not_found
                                                         : Errc::io;
  return fail(code,
              std::string("cannot ") + action + " " + path.string() + ": " + std::generic_category().message(number));
}

Result<void> checked(int status, const char* action, const Path& path) {
  if (status != 0) return system_failure(action, path);
  return {};
}

class Descriptor {
 public:
  Descriptor(const Path& path, int flags) : number_(::open(path.c_str(), flags | O_CLOEXEC, 0666)) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  ~Descriptor() {
    if (number_ >= 0) ::close(number_);
  }
  explicit operator bool() const { return number_ >= 0; }
  int operator*() const { return number_; }

 private:
  int number_;
};

class SystemMapping final : public Mapping {
 public:
  SystemMapping(void* start, std::size_t bytes) : start_(static_cast<std::uint8_t*>(start)), bytes_(bytes) {
    // Otherwise each cold read of a small chunk would bring in the device's whole read-ahead window.
    ::madvise(start_, bytes_, MADV_RANDOM);
  }
  ~SystemMapping() override { ::munmap(start_, bytes_); }

  const std::uint8_t* data() const override { return start_; }
  bool cached(std::size_t offset) const override {
    unsigned char present = 0;
    return ::mincore(start_ + page_start(offset), 1, &present) == 0 && (present & 1) != 0;
  }
  void read_ahead(std::size_t offset, std::size_t bytes) const override {
    // The kernel cuts each request down to the device's limit.
    constexpr std::size_t piece = 256 << 10;
    const std::size_t end = std::min(offset + bytes, bytes_);
    for (std::size_t at = page_start(offset); at < end; at += piece) {
      ::madvise(start_ + at, std::min(piece, end - at), MADV_WILLNEED);
    }
  }

 private:
  static std::size_t page_start(std::size_t offset) { return offset - offset % ::getpagesize(); }

  std::uint8_t* start_;
  std::size_t bytes_;
};

class SystemFile final : public File {
 public:
  SystemFile(Descriptor descriptor, Path path) : descriptor_(std::move(descriptor)), path_(std::move(path)) {}

  Result<void> write(std::uint64_t offset, Bytes bytes) override {
    while (!bytes.empty()) {
      const ssize_t count = ::pwrite(*descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
      if (count < 0 && errno == EINTR) continue;
      if (count < 0) return system_failure("write", path_);
      bytes = bytes.subspan(count);
      offset += count;
    }
    return {};
  }
  Result<void> truncate(std::uint64_t bytes) override {
    return checked(::ftruncate(*descriptor_, static_cast<off_t>(bytes)), "truncate", path_);
  }
  Result<void> sync() override { return checked(::fdatasync(*descriptor_), "sync", path_); }

 private:
  Descriptor descriptor_;
  Path path_;
};

class SystemDisk final : public Disk {
 public:
  Result<void> make_folder(const Path& folder) override {
    const Path parent = folder.has_parent_path() ? folder.parent_path() : ".";
    int status = ::mkdir(folder.c_str(), 0777);
    if (status != 0 && errno == ENOENT && folder.has_parent_path()) {
      if (auto made = make_folder(parent); !made) return made;
      status = ::mkdir(folder.c_str(), 0777);
    }
    if (status == 0) return sync_folder(folder / "..");
    return checked(errno == EEXIST ? 0 : status, "make the folder", folder);
  }

  Result<std::shared_ptr<void>> lock(const Path& folder) override {
    Descriptor descriptor(folder, O_RDONLY | O_DIRECTORY);
    if (!descriptor) return system_failure("open", folder);
    if (::flock(*descriptor, LOCK_EX | LOCK_NB) == 0) return std::make_shared<Descriptor>(std::move(descriptor));
    if (errno != EWOULDBLOCK) return system_failure("lock", folder);
    return fail(Errc::conflict, "the store " + folder.string() + " is already open, in this process or another");
  }

  Result<std::vector<FileEntry>> list(const Path& folder) override {
    const std::unique_ptr<DIR, int (*)(DIR*)> listing(::opendir(folder.c_str()), ::closedir);
    if (!listing) return system_failure("list", folder);
    std::vector<FileEntry> files;
    for (errno = 0; const dirent* entry = ::readdir(listing.get()); errno = 0) {
      struct stat status {};
      if (::fstatat(::dirfd(listing.get()), entry->d_name, &status, 0) != 0) {
        return system_failure("examine", folder / entry->d_name);
      }
      if (S_ISREG(status.st_mode)) files.push_back({entry->d_name, static_cast<std::uint64_t>(status.st_size)});
    }
    if (errno != 0) return system_failure("list", folder);
    return files;
  }

  Result<void> sync_folder(const Path& folder) override {
    const Descriptor descriptor(folder, O_RDONLY | O_DIRECTORY);
    return checked(descriptor ? ::fsync(*descriptor) : -1, "sync", folder);
  }

  Result<std::unique_ptr<File>> open(const Path& file) override {
    Descriptor descriptor(file, O_WRONLY | O_CREAT);
    if (!descriptor) return system_failure("open", file);
    return std::make_unique<SystemFile>(std::move(descriptor), file);
  }

  Result<std::unique_ptr<Mapping>> map(const Path& file, std::size_t bytes) override {
    const Descriptor descriptor(file, O_RDONLY);
    if (!descriptor) return system_failure("open", file);
    bytes = std::max<std::size_t>(bytes, 1);
    void* start = ::mmap(nullptr, bytes, PROT_READ, MAP_SHARED, *descriptor, 0);
    if (start == MAP_FAILED) return system_failure("map", file);
    return std::make_unique<SystemMapping>(start, bytes);
  }

  Result<std::uint64_t> size(const Path& file) override {
    struct stat status {};
    if (::stat(file.c_str(), &status) != 0) return system_failure("open", file);
    return status.st_size;
  }
  Result<void> rename(const Path& from, const Path& to) override {
    return checked(::rename(from.c_str(), to.c_str()), "rename", from);
  }
  Result<void> remove(const Path& file) override { return checked(::unlink(file.c_str()), "remove", file); }
};

}  // namespace

Disk& system_disk() {
  static SystemDisk disk;
  return disk;
}

}  // namespace worldhold::store
