#include "fold.hpp"

namespace worldhold::store {
namespace {

/// Whether reading the page's chunks takes many more requests than their size calls for.
bool is_scattered(const Page& page) {
  std::uint64_t runs = 0, bytes = 0;
  Ref before;
  for_each_cell(page.present, [&](std::uint32_t cell) {
    const Ref ref = page.at(cell);
    if (!ref.is_value()) return;
    if (ref.slot() != before.slot() || ref.offset() != before.end()) ++runs;
    bytes += ref.bytes();
    before = ref;
  });
  return runs > 2 + page.count() / 16 + bytes / (128 << 10);
}

class Fold {
 public:
  Fold(Session& session, const Round& round, Sweep& sweep)
      : session_(session),
        round_(round.number),
        changes_(*round.changes),
        sweep_(sweep),
        totals_(session.saved.totals) {
    for (const auto state : {Segment::State::used, Segment::State::retired}) {
      for (const Segment* segment : session.segments.in(state)) {
        if (segment->name.role != Role::index)
          oldest_value_stamp_ = std::min(oldest_value_stamp_, segment->first_stamp);
      }
    }
  }

  const Totals& totals() const { return totals_; }

  /// What the octant's cell in its parent is to hold from now on.
  Ref rewrite(Ref ref, int level, Key first) {
    const KeyRange range = Page::range_at(level, first);
    const bool changed = changes_.next_key() <= range.last;
    const bool swept = (ref || changed) && sweep_.going() && sweep_.cursor <= range.last;
    if ((!changed && !swept) || !session_.folder.ok()) return ref;

    Page page;
    Ref own = ref;
    const auto read = ref ? session_.read_page(ref, range, page, scratch_) : Result<void>{};
    if (!read) {
      if (read.error().code != Errc::corrupt) session_.folder.fail_with(read.error());
      if (!changed) return ref;
      // Writes go on, and the rest of the octant stays an error until a repair.
      page.present.fill(~std::uint64_t{0});
      page.refs.fill(Ref::lost().bits);
    }
    const Key child = page.first;
    const bool skips_levels = read && ref && page.level < level;
    page.level = level;
    page.first = range.first;
    if (skips_levels) {
      page.present = {};
      page.set(page.cell_of(child), std::exchange(own, {}));
    }

    const bool dirty = level == 0 ? rewrite_chunks(page, swept) : rewrite_children(page, swept);
    if (!dirty && !(swept && in_victim(own))) return ref;
    count(own, -1, false);
    return store(page);
  }

 private:
  bool rewrite_children(Page& page, bool swept) {
    bool dirty = false;
    const auto visit = [&](std::uint32_t cell) {
      const Ref ref = rewrite(page.at(cell), page.level - 1, page.range_of(cell).first);
      dirty |= ref != page.at(cell);
      page.set(cell, ref);
    };
    const auto visit_changed_before = [&](Key end) {
      while (changes_.next_key() < end && session_.folder.ok()) visit(page.cell_of(changes_.next_key()));
    };
    for_each_cell(swept ? page.present : CellSet{}, [&](std::uint32_t cell) {
      visit_changed_before(page.range_of(cell).first);
      visit(cell);
    });
    visit_changed_before(page.range().last + 1);
    return dirty;
  }

  bool rewrite_chunks(Page& page, bool swept) {
    bool dirty = false;
    for (const Key last = page.range().last; changes_.next_key() <= last; dirty = true) replace(page, changes_.take());
    if (!swept) return dirty;

    const bool whole = sweep_.restores_order && is_scattered(page);
    moving_.clear();
    for_each_cell(page.present, [&](std::uint32_t cell) {
      const Change entry{page.first + cell, {page.refs[cell]}};
      if ((in_victim(entry.ref) || (whole && entry.ref.is_value())) && entry.key >= sweep_.cursor) {
        moving_.push_back(entry);
      }
    });
    session_.segments.read_ahead(moving_);
    for (std::size_t at = 0; at < moving_.size() && sweep_.going(); ++at) {
      if (at + 1 < moving_.size()) prefetch(moving_[at + 1].ref);
      dirty |= copy(page, moving_[at]);
      sweep_.cursor = moving_[at].key + 1;
    }
    if (sweep_.going()) sweep_.cursor = page.range().last + 1;
    return dirty;
  }

  void prefetch(Ref ref) const {
    const Segment* segment = session_.segments.at(ref.slot());
    if (const std::uint8_t* start = segment == nullptr ? nullptr : segment->data.load()) {
      prefetch_record({start + ref.offset(), ref.bytes()});
    }
  }

  bool copy(Page& page, Change entry) {
    Header header;
    // A damaged record stays where it is, with its segment, so that it goes on being an error.
    if (!session_.read(entry, scratch_, &header)) return false;
    header.ends_batch = true;
    Ref copied;
    if (entry.ref.is_value()) {
      header.stamp = checkpoint_stamp(round_);
      copied = session_.data.append(header, round_, scratch_);
    } else if (header.stamp = checkpoint_stamp(round_of(header.stamp)); header.stamp > oldest_value_stamp_) {
      // An erasure lasts while any file may hold an older value, or a repair would bring that back.
      copied = session_.index.append(header, round_, Bytes{});
    }
    replace(page, {entry.key, copied});
    sweep_.budget_bytes -= entry.ref.bytes();
    session_.folder.counters().cleaned_bytes.fetch_add(copied.bytes(), std::memory_order_relaxed);
    return true;
  }

  void replace(Page& page, Change change) {
    const std::uint32_t cell = page.cell_of(change.key);
    count(page.at(cell), -1, true);
    count(change.ref, 1, true);
    page.set(cell, change.ref);
  }

  Ref store(const Page& page) {
    const std::uint32_t cells = page.count();
    Ref ref;
    if (cells == 1 && page.level > 0) for_each_cell(page.present, [&](std::uint32_t cell) { ref = page.at(cell); });
    if (cells == 0 || (ref && ref != Ref::lost())) return ref;
    const Header header{.kind = Kind::note, .stamp = checkpoint_stamp(round_), .value_bytes = page.encoded_bytes()};
    ref = session_.index.append(header, round_, [&](MutableBytes out, std::uint64_t salt) { page.encode(out, salt); });
    count(ref, 1, false);
    return ref;
  }

  /// Books a record in (+1) or out (-1).
  void count(Ref ref, int sign, bool is_chunk) {
    if (!ref || ref == Ref::lost()) return;
    const std::int64_t bytes = std::int64_t{sign} * ref.bytes();
    session_.segments.at(ref.slot())->live_bytes += bytes;
    (is_chunk && ref.is_value() ? totals_.chunk_bytes : totals_.index_bytes) += bytes;
    if (is_chunk) (ref.is_value() ? totals_.chunks : totals_.erasures) += sign;
  }

  bool in_victim(Ref ref) const {
    const Segment* segment = session_.segments.at(ref.slot());
    return segment != nullptr && segment->victim;
  }

  Session& session_;
  const std::uint64_t round_;
  Pending::Sorted changes_;
  Sweep& sweep_;
  Totals totals_;
  std::uint64_t oldest_value_stamp_ = ~std::uint64_t{0};
  std::vector<Change> moving_;
  Buffer scratch_;
};

}  // namespace

Checkpoint fold(Session& session, const Round& round, Sweep& sweep) {
  Fold pass(session, round, sweep);
  Checkpoint next = session.saved;
  next.root = pass.rewrite(next.root, root_level, 0);
  if (sweep.going()) sweep.cursor = key_end;
  next.round = round.number;
  next.mark = round.mark;
  next.log_end = round.log_end;
  next.totals = pass.totals();
  return next;
}

}  // namespace worldhold::store
