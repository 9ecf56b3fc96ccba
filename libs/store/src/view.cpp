#include "view.hpp"

#include <algorithm>

namespace worldhold::store {
namespace {

/// Merges the pages with the pending changes.
class Walk {
 public:
  Walk(const View& view, const ChunkBox& box, const std::function<bool(Change)>& visit, const LossVisitor& lost)
      : session_(*view.version->session), box_(box), visit_(visit), lost_(lost), pending_(view.pending_in(box)) {}

  void run(Ref root) {
    if (root) descend(root, {0, key_end - 1});
    emit_pending_before(key_end);
  }

 private:
  void descend(Ref ref, KeyRange range) {
    Page page;
    if (auto read = session_.read_page(ref, range, page, scratch_); !read) return lost_(range, read.error());
    for_each_cell(page.cells_in(box_), [&](std::uint32_t cell) {
      if (!going_) return;
      if (page.level > 0) return descend(page.at(cell), page.range_of(cell));
      emit({page.first + cell, page.at(cell)});
    });
  }

  void emit_pending_before(Key key) {
    while (going_ && next_ < pending_.size() && pending_[next_].key < key) going_ = visit_(pending_[next_++]);
  }

  void emit(Change saved) {
    emit_pending_before(saved.key);
    if (!going_ || (next_ < pending_.size() && pending_[next_].key == saved.key)) return;
    if (saved.ref == Ref::lost()) return lost_({saved.key, saved.key}, {Errc::corrupt, "the index has lost its place"});
    going_ = visit_(saved);
  }

  const Session& session_;
  const ChunkBox box_;
  const std::function<bool(Change)>& visit_;
  const LossVisitor& lost_;
  const std::vector<Change> pending_;
  std::size_t next_ = 0;
  bool going_ = true;
  Buffer scratch_;
};

}  // namespace

Result<bool> Version::get(Key key, Pending::Moment moment, Buffer& value) const {
  Ref ref = active->find(key, moment);
  if (!ref && closed) ref = closed->find(key, Pending::latest);
  if (!ref) {
    ref = session->peek(saved.root, key);
    if (ref.is_value() && session->read({key, ref}, value)) return true;
    // Absence and damage are believed only of verified pages.
    Page leaf;
    if (auto read = read_leaf(key, leaf); !read) return fail(read.error());
    ref = leaf.at(leaf.cell_of(key));
  }
  if (!ref.is_value()) return false;
  return session->read({key, ref}, value).map([] { return true; });
}

Result<void> Version::read_leaf(Key key, Page& page) const {
  Buffer scratch;
  KeyRange range{0, key_end - 1};
  for (Ref ref = saved.root; ref; ref = page.at(page.cell_of(key))) {
    if (auto read = session->read_page(ref, range, page, scratch); !read) {
      return fail(loss_of({key, key}, read.error()));
    }
    if (!page.range().contains(key)) break;
    if (page.level == 0) return {};
    range = page.range_of(page.cell_of(key));
  }
  page.present = {};
  return {};
}

Totals View::chunk_totals() const {
  Totals totals = version->saved.totals;
  const auto book = [&](Ref ref, std::int64_t sign) {
    if (!ref.is_value() || ref == Ref::lost()) return;
    totals.chunks += sign;
    totals.chunk_bytes += sign * ref.bytes();
  };
  Page leaf;
  Key leaf_end = 0;
  for (const auto& [key, ref] : pending_in(everywhere)) {
    if (key >= leaf_end && !version->read_leaf(key, leaf)) leaf.present = {};
    leaf_end = Page::range_at(0, key).last + 1;
    book(leaf.at(leaf.cell_of(key)), -1);
    book(ref, 1);
  }
  return totals;
}

std::vector<Change> View::pending_in(const ChunkBox& box) const {
  std::vector<Change> changes;
  if (version->closed) version->closed->collect(box, Pending::latest, changes);
  version->active->collect(box, moment, changes);
  std::ranges::reverse(changes);
  std::ranges::stable_sort(changes, {}, &Change::key);
  changes.erase(std::unique(changes.begin(), changes.end(), [](Change a, Change b) { return a.key == b.key; }),
                changes.end());
  return changes;
}

void View::walk(const ChunkBox& box, const std::function<bool(Change)>& visit, const LossVisitor& lost) const {
  const ChunkBox inside{{std::max(box.min.x, everywhere.min.x), std::max(box.min.y, everywhere.min.y),
                         std::max(box.min.z, everywhere.min.z)},
                        {std::min(box.max.x, everywhere.max.x), std::min(box.max.y, everywhere.max.y),
                         std::min(box.max.z, everywhere.max.z)}};
  if (inside.contains(inside.min)) Walk(*this, inside, visit, lost).run(version->saved.root);
}

void View::walk_ahead(const ChunkBox& box, const std::function<bool(Change)>& visit, const LossVisitor& lost) const {
  constexpr std::uint64_t group_bytes_max = 16 << 20, group_max = 4096;
  std::vector<Change> group;
  std::uint64_t bytes = 0;
  const auto flush = [&] {
    version->session->segments.read_ahead(group);
    const bool going = std::ranges::all_of(group, std::cref(visit));
    group.clear();
    bytes = 0;
    return going;
  };
  const auto gather = [&](Change change) {
    group.push_back(change);
    bytes += change.ref.bytes();
    return (bytes < group_bytes_max && group.size() < group_max) || flush();
  };
  walk(box, gather, lost);
  flush();
}

Error loss_of(KeyRange range, const Error& cause) {
  const ChunkBox box = range.box();
  const std::string chunks = range.first == range.last ? "chunk " + to_string(box.min) : "chunks " + to_string(box);
  return {cause.code, "cannot read the index of " + chunks + ": " + cause.message};
}

void FirstError::keep(const Error& error) {
  if (!first_) first_ = error;
}

LossVisitor FirstError::for_losses() {
  return [this](KeyRange range, const Error& cause) { keep(loss_of(range, cause)); };
}

Result<void> FirstError::result() const {
  if (first_) return fail(*first_);
  return {};
}

}  // namespace worldhold::store
