#include "manifest.hpp"

#include <algorithm>
#include <iterator>

namespace worldhold::assets {
namespace {

constexpr int tree_depth_max = 32;

Result<Slice> descend(BlobStore& store, Blob next, const NameRange& range) {
  Slice slice{.end = range.end};
  for (int depth = 0; depth < tree_depth_max; ++depth) {
    SharedBuffer page;
    slice.presence = store.read_manifest(next, page);
    if (slice.presence != Presence::here) {
      slice.needed = {next};
      return slice;
    }
    if (next.size != 0) slice.sources.push_back(next.hash);

    bool leaf = true;
    PageReader reader(*page);
    for (const Entry* entry = reader.next(); entry != nullptr && entry->name < slice.end; entry = reader.next()) {
      if (entry->kind != Entry::Kind::page) {
        if (entry->kind != Entry::Kind::removed && entry->name >= range.first) slice.entries.push_back(*entry);
      } else if (entry->name <= range.first) {
        next = entry->blob;
        leaf = false;
      } else {
        slice.end = entry->name;
      }
    }
    if (auto read = reader.finish(); !read) return fail(read.error());
    if (leaf) return slice;
    slice.entries.clear();
    slice.parent = std::move(page);
  }
  return fail(Errc::corrupt, "the manifest is nested too deeply: publish it again");
}

bool name_before(const Entry& a, const Entry& b) { return a.name < b.name; }

/// Where both have a name, `winners` decides.
template <class Iterator>
void merge_into(std::vector<Entry>& entries, Iterator winners, Iterator winners_end) {
  std::vector<Entry> merged;
  merged.reserve(entries.size() + static_cast<std::size_t>(winners_end - winners));
  std::set_union(winners, winners_end, std::make_move_iterator(entries.begin()), std::make_move_iterator(entries.end()),
                 std::back_inserter(merged), name_before);
  entries = std::move(merged);
}

}  // namespace

Result<Slice> Manifest::slice(BlobStore& store, const NameRange& range, bool may_ask_for_deltas) {
  auto own = descend(store, root().top_page, range);
  if (!own || own->presence != Presence::absent) return own;

  for (const Root& earlier : std::span(roots_).subspan(1)) {
    if (reach_ && earlier.version < *reach_) break;
    auto old = descend(store, earlier.top_page, range);
    if (!old || old->presence == Presence::absent) continue;
    if (old->presence == Presence::later) return old;
    if (!reach_) {
      auto deltas = load_deltas(store);
      if (!deltas || (deltas->presence == Presence::absent && !may_ask_for_deltas)) break;
      if (deltas->presence != Presence::here) return deltas;
      if (earlier.version < *reach_) break;
    }
    lay_changes_over(range.first, *old);
    return old;
  }
  return own;
}

Result<Slice> Manifest::load_deltas(BlobStore& store) {
  Slice wait{.needed = {root().history}, .needs_deltas = true};
  SharedBuffer history;
  wait.presence = store.read_manifest(root().history, history);
  if (wait.presence != Presence::here) return wait;
  auto steps = decode_history(*history);
  if (!steps) return fail(steps.error());
  const auto starts_at_a_known_root = [&](const Step& step) {
    return std::any_of(roots_.begin(), roots_.end(), [&](const Root& known) { return known.version == step.from; });
  };
  while (!steps->empty() && !starts_at_a_known_root(steps->back())) steps->pop_back();

  wait.needed.clear();
  std::vector<SharedBuffer> deltas(steps->size());
  for (std::size_t i = 0; i < deltas.size(); ++i) {
    const Presence presence = store.read_manifest((*steps)[i].delta, deltas[i]);
    if (presence == Presence::absent) wait.needed.push_back((*steps)[i].delta);
    if (presence == Presence::later) wait.presence = presence;
  }
  if (!wait.needed.empty()) wait.presence = Presence::absent;
  if (wait.presence != Presence::here) return wait;

  std::vector<Entry> changes;
  for (const SharedBuffer& delta : deltas) {
    std::vector<Entry> older;
    PageReader reader(*delta);
    while (const Entry* entry = reader.next()) older.push_back(*entry);
    if (auto read = reader.finish(); !read) return fail(read.error());
    merge_into(older, std::make_move_iterator(changes.begin()), std::make_move_iterator(changes.end()));
    changes = std::move(older);
  }
  changes_ = std::move(changes);
  change_sources_ = {root().history.hash};
  for (const Step& step : *steps) change_sources_.push_back(step.delta.hash);
  reach_ = steps->empty() ? root().version : steps->back().from;
  return wait;
}

void Manifest::lay_changes_over(const std::string& first, Slice& slice) const {
  const auto at = [&](const std::string& name) {
    return std::partition_point(changes_.begin(), changes_.end(), [&](const Entry& e) { return e.name < name; });
  };
  merge_into(slice.entries, at(first), at(slice.end));
  std::erase_if(slice.entries, [](const Entry& entry) { return entry.kind >= Entry::Kind::page; });
  slice.sources.insert(slice.sources.end(), change_sources_.begin(), change_sources_.end());
}

std::vector<Blob> children_within(Bytes parent, const std::string& from, std::span<const NameRange> ranges) {
  std::vector<Entry> children;
  PageReader reader(parent);
  while (const Entry* entry = reader.next()) children.push_back(*entry);

  std::vector<Blob> within;
  auto range = ranges.begin();
  for (std::size_t i = 0; i < children.size(); ++i) {
    const bool last = i + 1 == children.size();
    if (!last && children[i + 1].name <= from) continue;
    while (range != ranges.end() && range->end <= children[i].name) ++range;
    if (range == ranges.end()) break;
    if (last || range->first < children[i + 1].name) within.push_back(children[i].blob);
  }
  return within;
}

}  // namespace worldhold::assets
