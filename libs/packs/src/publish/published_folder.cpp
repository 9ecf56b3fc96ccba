#include "published_folder.hpp"

#include <fmt/core.h>
#include <sys/file.h>

namespace worldhold::packs {

Result<std::unique_ptr<PublishedFolder>> PublishedFolder::lock(const fs::path& out) {
  auto opened = open_file(out, O_RDONLY | O_DIRECTORY);
  if (!opened) return fail(opened.error());
  if (flock(opened->get(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) return file_error("lock", out);
    return fail(Errc::conflict, fmt::format("another process is publishing to {}, or pruning it", out.string()));
  }
  auto folder = std::make_unique<PublishedFolder>();
  folder->path_ = out;
  folder->lock_ = std::move(*opened);
  return folder;
}

fs::path PublishedFolder::version_path(assets::Version version) const {
  return path_ / "versions" / fmt::format("{}.root", version);
}

Result<assets::Root> PublishedFolder::read_root(const fs::path& file) {
  return read_file(file, assets::root_bytes_max).and_then([&](const Buffer& bytes) -> Result<assets::Root> {
    auto root = open_root(algorithms_, bytes);
    if (!root) return fail(file.string(), root.error());
    return root;
  });
}

Result<Buffer> PublishedFolder::read(const assets::Blob& blob) {
  if (blob.size == 0) return Buffer{};
  const fs::path path = path_ / assets::pack_path(blob.pack);
  const auto file = open_file(path, O_RDONLY);
  if (!file) return fail(file.error());
  Buffer stored(blob.stored_size);
  Buffer plain;
  if (read_at(file->get(), stored, blob.offset) < 0) return file_error("read", path);
  if (!unpack(algorithms_, blob, stored, plain)) return fail(Errc::corrupt, path.string() + " is damaged");
  return plain;
}

bool PublishedFolder::holds(const assets::Blob& blob) {
  const auto [size, is_new] = pack_sizes_.try_emplace(blob.pack);
  if (is_new) {
    std::error_code error;
    size->second = fs::file_size(path_ / assets::pack_path(blob.pack), error);
    if (error) size->second = 0;
  }
  return std::uint64_t{blob.offset} + blob.stored_size <= size->second;
}

Result<void> PublishedFolder::visit(const assets::Root& root, const Visitor& visitor) {
  const auto zones = read(root.zones).and_then(assets::decode_zones);
  if (!zones) return fail(zones.error());
  const auto steps = read(root.history).and_then(assets::decode_history);
  if (!steps) return fail(steps.error());
  visitor.blob(root.zones);
  visitor.blob(root.history);
  for (const assets::Zone& zone : *zones) visitor.blob(zone.members);
  for (const assets::Step& step : *steps) visitor.blob(step.delta);
  return visit_page(root.top_page, visitor);
}

Result<void> PublishedFolder::visit_page(const assets::Blob& page, const Visitor& visitor) {
  const auto bytes = read(page);
  if (!bytes) return fail(bytes.error());
  visitor.blob(page);
  assets::PageReader reader(*bytes);
  while (const assets::Entry* entry = reader.next()) {
    if (entry->kind == assets::Entry::Kind::page) {
      if (auto visited = visit_page(entry->blob, visitor); !visited) return visited;
      continue;
    }
    if (entry->kind == assets::Entry::Kind::pieces) {
      const auto pieces =
          read(entry->blob).and_then([&](const Buffer& list) { return assets::decode_pieces(list, entry->size); });
      if (!pieces) return fail(pieces.error());
      for (const assets::Blob& piece : *pieces) visitor.blob(piece);
    }
    visitor.blob(entry->blob);
    visitor.asset(*entry);
  }
  return reader.finish();
}

}  // namespace worldhold::packs
