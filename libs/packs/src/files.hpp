#pragma once

#include <fcntl.h>

#include <cerrno>
#include <filesystem>

#include "worldhold/base/bytes.hpp"
#include "worldhold/base/error.hpp"
#include "worldhold/net/descriptor.hpp"

namespace worldhold::packs {

namespace fs = std::filesystem;
using net::Descriptor;

/// "cannot ACTION PATH: REASON", with the code that fits.
[[nodiscard]] tl::unexpected<Error> file_error(std::string_view action, const fs::path& path, int number = errno);

[[nodiscard]] Result<Descriptor> open_file(const fs::path& path, int flags, mode_t mode = 0666);
[[nodiscard]] Result<void> make_folders(const fs::path& path);
/// The names in a folder; none if it is missing.
[[nodiscard]] Result<std::vector<std::string>> list_folder(const fs::path& path);

/// Fills `bytes` unless the file ends first, and gives the count; -1 sets errno.
[[nodiscard]] ssize_t read_at(int file, MutableBytes bytes, std::uint64_t offset);
/// False sets errno.
[[nodiscard]] bool write_at(int file, Bytes bytes, std::uint64_t offset);

[[nodiscard]] Result<Buffer> read_file(const fs::path& path, std::uint64_t bytes_max);
/// Atomic and durable.
[[nodiscard]] Result<void> replace_file(const fs::path& path, Bytes bytes, mode_t mode = 0666);
/// Of a file or a folder.
[[nodiscard]] Result<void> sync_path(const fs::path& path);

void fill_randomly(MutableBytes bytes);
std::uint64_t random_number();

}  // namespace worldhold::packs
