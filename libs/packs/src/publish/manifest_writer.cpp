#include "manifest_writer.hpp"

#include <algorithm>

namespace worldhold::packs {
namespace {

using assets::Blob;
using assets::Entry;

/// Three such pages and the root lead to any of about a million assets.
constexpr std::size_t page_bytes_least = 2500;
constexpr std::size_t page_bytes_full = 3900;

Result<Blob> store_one(Bytes plain, BlobPacker& packer) {
  Blob blob;
  return packer.add(plain, blob).and_then([&] { return packer.flush(); }).map([&] { return blob; });
}

/// The shortest text that sorts behind `last` and not behind `next`.
std::string separator(const std::string& last, const std::string& next) {
  const auto differs = std::mismatch(last.begin(), last.end(), next.begin(), next.end()).second;
  return {next.begin(), differs + 1};
}

/// Stores the entries as pages, and gives an entry for each page.
Result<std::vector<Entry>> write_level(const std::vector<Entry>& entries, BlobPacker& packer) {
  std::deque<Entry> pages;
  for (std::size_t i = 0; i < entries.size();) {
    const bool leaf = entries[i].kind != Entry::Kind::page;
    Entry& page = pages.emplace_back(Entry{.kind = Entry::Kind::page});
    if (i != 0) page.name = leaf ? separator(entries[i - 1].name, entries[i].name) : entries[i].name;
    assets::PageWriter writer;
    // Where the names choose the ends of pages, an insertion leaves the later pages as they were.
    for (bool ends = false; !ends && i < entries.size(); ++i) {
      writer.add(entries[i]);
      const std::size_t size = writer.bytes().size();
      ends = size >= page_bytes_full ||
             (leaf && size >= page_bytes_least && std::hash<std::string>()(entries[i].name) % 24 == 0);
    }
    if (auto added = packer.add(writer.bytes(), page.blob); !added) return fail(added.error());
  }
  return packer.flush().map([&] { return std::vector(pages.begin(), pages.end()); });
}

}  // namespace

Result<Blob> write_pages(const std::vector<Entry>& entries, BlobPacker& packer) {
  auto level = write_level(entries, packer);
  while (level && level->size() > 1) level = write_level(*level, packer);
  return level.map([](const std::vector<Entry>& top) { return top.empty() ? Blob{} : top.front().blob; });
}

Result<Blob> write_zones(const std::vector<ZonePlan>& plans, const std::vector<Entry>& entries, BlobPacker& packer) {
  std::vector<assets::Zone> zones;
  zones.reserve(plans.size());
  for (const ZonePlan& plan : plans) {
    assets::Zone& zone = zones.emplace_back(assets::Zone{plan.name, plan.neighbours, plan.members.size()});
    std::vector<assets::NameRange> ranges;
    for (std::size_t first = 0, i = 0; i < plan.members.size(); ++i) {
      zone.bytes += entries[plan.members[i]].size;
      if (i + 1 < plan.members.size() && plan.members[i + 1] == plan.members[i] + 1) continue;
      ranges.push_back(assets::NameRange::between(entries[plan.members[first]].name, entries[plan.members[i]].name));
      first = i + 1;
    }
    if (auto added = packer.add(encode_ranges(ranges), zone.members); !added) return fail(added.error());
  }
  return packer.flush().and_then([&] { return store_one(encode_zones(zones), packer); });
}

Buffer encode_delta(const std::vector<Entry>& before, const std::vector<Entry>& after) {
  assets::PageWriter delta;
  auto old = before.begin();
  const auto remove_old = [&] { delta.add({.name = old++->name, .kind = Entry::Kind::removed}); };
  for (const Entry& entry : after) {
    while (old != before.end() && old->name < entry.name) remove_old();
    const bool existed = old != before.end() && old->name == entry.name;
    if (!existed || *old != entry) delta.add(entry);
    if (existed) ++old;
  }
  while (old != before.end()) remove_old();
  return delta.bytes();
}

Result<Blob> write_history(PublishedFolder& folder, const assets::Root& before, Buffer delta, BlobPacker& packer) {
  auto steps = folder.read(before.history).and_then(assets::decode_history);
  if (!steps) return fail(steps.error());
  steps->insert(steps->begin(), {before.version});

  packer.stop_sharing();
  std::size_t count = 0;
  for (std::size_t total = 0; count < std::min(steps->size(), assets::history_steps_max); ++count) {
    Blob& blob = (*steps)[count].delta;
    const auto bytes = count == 0 ? std::exchange(delta, {}) : folder.read(blob);
    if (!bytes) return fail(bytes.error());
    total += bytes->size();
    if (total > assets::history_bytes_max) break;
    if (auto added = packer.add(*bytes, blob); !added) return fail(added.error());
  }
  steps->resize(count);
  return packer.flush().and_then([&] { return store_one(encode_history(*steps), packer); });
}

}  // namespace worldhold::packs
