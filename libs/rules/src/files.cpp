#include <fstream>
#include "worldhold/base/fields.hpp"
#include "worldhold/rules/rules.hpp"

namespace worldhold::rules {
namespace {

constexpr std::uintmax_t source_bytes_max = 16 << 20;

}  // namespace

Result<Files> read_files(const std::filesystem::path& folder) try {
  Files files;
  std::uintmax_t total = 0;
  for (auto entry = std::filesystem::recursive_directory_iterator(folder); entry != end(entry); ++entry) {
    const std::filesystem::path& path = entry->path();
    // Editors keep locks and drafts under such names.
    if (path.filename().string().starts_with('.')) entry.disable_recursion_pending();
    if (path.filename().string().starts_with('.') || path.extension() != ".lua" || !entry->is_regular_file()) continue;
    if ((total += entry->file_size()) > source_bytes_max)
      return fail(Errc::too_large, folder.string() + " holds over 16 MB of Lua");
    std::ifstream file(path, std::ios::binary);
    if (!file) return fail(Errc::io, "cannot read " + path.string());
    files[path.lexically_relative(folder).generic_string()].assign(std::istreambuf_iterator<char>(file), {});
  }
  return files;
} catch (const std::filesystem::filesystem_error& error) {
  return fail(Errc::io, "cannot read " + folder.string() + ": " + error.code().message());
}

Buffer pack_source(const Files& files) {
  std::vector<std::pair<std::string, std::string>> kept;
  for (const auto& file : files) {
    if (!file.first.starts_with("tests/") && file.first != stubs_file) kept.emplace_back(file);
  }
  return to_bytes(kept);
}

Result<Buffer> read_source(const std::filesystem::path& folder) { return read_files(folder).map(pack_source); }

}  // namespace worldhold::rules
