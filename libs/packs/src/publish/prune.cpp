#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "published_folder.hpp"
#include "worldhold/packs/publish.hpp"

namespace worldhold::packs {
namespace {

/// Newest first.
Result<std::vector<assets::Version>> versions_in(const PublishedFolder& folder) {
  return list_folder(folder.path() / "versions").map([&](const std::vector<std::string>& names) {
    std::vector<assets::Version> versions;
    for (const std::string& name : names) {
      assets::Version version = 0;
      std::from_chars(name.data(), name.data() + name.size(), version);
      if (folder.version_path(version).filename() == name) versions.push_back(version);
    }
    std::sort(versions.rbegin(), versions.rend());
    return versions;
  });
}

Result<void> remove_packs_but(const std::set<std::uint64_t>& used, const fs::path& out, Pruned& pruned) {
  const auto names = list_folder(out / "packs");
  if (!names) return fail(names.error());
  for (const std::string& name : *names) {
    std::uint8_t id[8];
    if (!assets::from_hex(name.substr(0, 16), id)) continue;
    const fs::path path = out / assets::pack_path(load<std::uint64_t>(id));
    if (path.filename() != name || used.contains(load<std::uint64_t>(id))) continue;
    std::error_code ignored;
    pruned.bytes += fs::file_size(path, ignored);
    if (unlink(path.c_str()) != 0) return file_error("remove", path);
    ++pruned.packs;
  }
  return {};
}

}  // namespace

Result<Pruned> prune(const fs::path& out, std::size_t keep) {
  const auto locked = PublishedFolder::lock(out);
  if (!locked) return fail(locked.error());
  PublishedFolder& folder = **locked;
  const auto current = folder.read_root(out / assets::root_path);
  if (!current) return fail(current.error());
  const auto versions = versions_in(folder);
  if (!versions) return fail(versions.error());

  // Nothing is removed until all that is to stay has been read.
  std::set<std::uint64_t> used;
  const auto note_packs = [&](const assets::Root& root) {
    return folder.visit(root, {[&](const assets::Blob& blob) { used.insert(blob.pack); }});
  };
  if (auto noted = note_packs(*current); !noted) return fail(noted.error());
  std::vector<assets::Version> dropped;
  std::size_t kept = 1;
  for (const assets::Version version : *versions) {
    if (version == current->version) continue;
    // A later one than the current was left by a publisher that died.
    if (version > current->version || kept++ >= keep) {
      dropped.push_back(version);
    } else if (auto noted = folder.read_root(folder.version_path(version)).and_then(note_packs); !noted) {
      return fail(noted.error());
    }
  }

  Pruned pruned{.versions = dropped.size()};
  for (const assets::Version version : dropped) {
    const fs::path path = folder.version_path(version);
    if (unlink(path.c_str()) != 0) return file_error("remove", path);
  }
  return remove_packs_but(used, out, pruned).map([&] { return pruned; });
}

}  // namespace worldhold::packs
