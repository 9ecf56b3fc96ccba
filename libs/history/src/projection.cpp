#include "worldhold/history/projection.hpp"
#include "writer.hpp"

namespace worldhold::history {
namespace {

constexpr std::int64_t retention_pause_ms = 3'600'000;
constexpr std::size_t retention_pause_bytes = 256 << 10;

template <class Work>
Result<void> with_writer(sql::Database& database, std::uint32_t journal, const Work& work) {
  return database.write([&](sql::Connection& db) {
    return Writer::begin(db, journal).and_then([&](Writer writer) {
      return work(writer).and_then([&] { return writer.finish(); });
    });
  });
}

}  // namespace

Result<void> Projection::meet_journal(JournalPosition committed, std::int64_t now_ms) {
  return database_->write([&](sql::Connection& db) {
    std::int64_t stored = -1;
    auto read = db.run("SELECT position FROM history_heads WHERE id = $1 {lock}", {journal_},
                       [&](const sql::Row& row) { stored = row.integer(0); });
    const bool fits =
        stored >= static_cast<std::int64_t>(position_.load()) && stored <= static_cast<std::int64_t>(committed);
    if (fits) position_ = stored;
    if (!read || fits) return read;
    if (stored >= 0) read = db.run("UPDATE history_state SET horizon_ms = $1", {now_ms});
    return read.and_then([&] {
      return db.run(
          "INSERT INTO history_heads VALUES ($1, $2, 0, 0) ON CONFLICT (id) DO UPDATE SET position = $2, replaced = 0",
          {journal_, position_.load()});
    });
  });
}

void Projection::add(const std::shared_ptr<const RecordRun>& records) {
  waiting_bytes_ += records->bytes.size();
  added_.post_one(records);
}

Result<void> Projection::write() {
  const std::lock_guard lock(mutex_);
  added_.collect(runs_);
  if (runs_.empty()) return {};
  auto written = with_writer(*database_, journal_, [&](Writer& writer) {
    Result<void> done;
    for (const auto& run : runs_) {
      if (!done || retention_.days == 0) break;
      done = run->for_each([&](const Record& record) {
        if (record.position <= writer.position) return Result<void>();
        return add_events(record, smooth_, writer.events).and_then([&] { return writer.spill(); });
      });
    }
    writer.position = std::max(writer.position, runs_.back()->last);
    return done;
  });
  if (!written) return written;
  position_ = std::max(position_.load(), runs_.back()->last);
  for (const auto& run : runs_) {
    waiting_bytes_ -= run->bytes.size();
    written_since_tidying_ += run->bytes.size();
  }
  has_new_blocks_ = true;
  runs_.clear();
  return {};
}

Result<void> Projection::keep_replaced(JournalPosition record, const Source& source) {
  const std::lock_guard lock(mutex_);
  if (retention_.days == 0) return {};
  written_since_tidying_ += retention_pause_bytes;
  return with_writer(*database_, journal_, [&](Writer& writer) {
    if (record != 0 && std::exchange(writer.replaced, std::max(writer.replaced, record)) >= record)
      return Result<void>();
    return source([&](Event event) {
      writer.events.push_back(std::move(event));
      return writer.spill();
    });
  });
}

Result<void> Projection::tidy(std::int64_t now_ms) {
  const std::lock_guard lock(mutex_);
  const bool drops = now_ms - tidied_ms_ >= retention_pause_ms || written_since_tidying_ >= retention_pause_bytes;
  if (!drops && !std::exchange(has_new_blocks_, false)) return {};
  if (drops) std::tie(tidied_ms_, written_since_tidying_) = std::pair(now_ms, 0);
  return with_writer(*database_, journal_,
                     [&](Writer& writer) { return writer.tidy(now_ms, drops ? &retention_ : nullptr); });
}

}  // namespace worldhold::history
