#include "worldhold/journal/journal.hpp"

#include <fmt/core.h>
#include <xxhash.h>

namespace worldhold {
namespace {

constexpr std::string_view journal_schema[] = {
    "CREATE TABLE journal_head (epoch BIGINT NOT NULL, last BIGINT NOT NULL, trimmed BIGINT NOT NULL,"
    " opened BIGINT NOT NULL);"
    "CREATE TABLE journal (last {id}, first BIGINT NOT NULL, epoch BIGINT NOT NULL, checksum BIGINT NOT NULL,"
    " records {blob} NOT NULL);"
    "INSERT INTO journal_head VALUES (0, 0, 0, 0)",
};

// A run goes in only behind an update of the head, whose row lock orders it against a takeover. A second try finds
// the head moved already, and still writes the row, so that success always means a fresh, acknowledged write.
constexpr std::string_view advance_head =
    "UPDATE journal_head SET last = $1 WHERE epoch = $3 AND last IN ($2 - 1, $1) RETURNING last";
constexpr std::string_view overwrite = "ON CONFLICT (last) DO UPDATE SET records = excluded.records RETURNING last";

std::int64_t checksum_of(const RecordRun& run) {
  return static_cast<std::int64_t>(XXH3_64bits_withSeed(run.bytes.data(), run.bytes.size(), run.last));
}

}  // namespace

Result<void> Journal::create(sql::Database& database, JournalPosition last, std::uint32_t epoch) {
  bool unused = false;
  return database.migrate("journal", journal_schema)
      .and_then([&] {
        return database.write([&](sql::Connection& db) {
          return db.run("UPDATE journal_head SET last = $1, trimmed = $1, epoch = $2 WHERE opened = 0 RETURNING last",
                        {last, epoch}, [&](const sql::Row&) { unused = true; });
        });
      })
      .and_then([&]() -> Result<void> {
        if (unused) return {};
        return fail(Errc::invalid_argument, database.name() + " already holds a world that has been in use");
      });
}

Result<std::unique_ptr<Journal>> Journal::open(std::shared_ptr<sql::Database> database) {
  const auto version = database->schema_version("journal");
  if (!version) return fail(version.error());
  if (*version == 0) return fail(Errc::not_found, database->name() + " holds no journal");
  auto journal = std::make_unique<Journal>(std::move(database));
  const auto take_over = [&](sql::Connection& db) {
    return db.run("UPDATE journal_head SET epoch = epoch + 1, opened = 1 RETURNING epoch, last, trimmed", {},
                  [&](const sql::Row& row) {
                    journal->epoch_ = row.as<std::uint32_t>(0);
                    journal->committed_ = row.as<JournalPosition>(1);
                    journal->trimmed_ = row.as<JournalPosition>(2);
                  });
  };
  const auto opened = journal->database_->migrate("journal", journal_schema).and_then([&] {
    return journal->database_->write(take_over);
  });
  if (!opened) return fail(opened.error());
  if (journal->epoch_ == 0) return fail(Errc::corrupt, journal->database_->name() + ": the journal has lost its head");
  return journal;
}

Result<void> Journal::read_all(const Listener& visit) {
  JournalPosition next = trimmed_ + 1;
  bool sound = true;
  auto read = database_->use([&](sql::Connection& db) {
    return db.run("SELECT first, last, checksum, records FROM journal ORDER BY last", {}, [&](const sql::Row& row) {
      const Bytes bytes = row.blob(3);
      const auto run = std::make_shared<const RecordRun>(
          RecordRun{row.as<JournalPosition>(0), row.as<JournalPosition>(1), {bytes.begin(), bytes.end()}});
      sound = sound && run->first <= next && run->last >= next && checksum_of(*run) == row.integer(2);
      if (!sound) return;
      next = run->last + 1;
      visit(run);
    });
  });
  if (!read || (sound && next == committed_ + 1)) return read;
  return fail(Errc::corrupt,
              fmt::format("{}: record {} of the journal is damaged or missing", database_->name(), next));
}

Result<void> Journal::replay(Listener listener) {
  const std::lock_guard lock(commit_mutex_);
  listener_ = std::move(listener);
  return read_all(listener_);
}

Result<void> Journal::check() {
  const std::lock_guard lock(commit_mutex_);
  return read_all([](const auto&) {});
}

void Journal::append(RecordRun& records) {
  waiting_bytes_ += records.bytes.size();
  const std::lock_guard lock(append_mutex_);
  appended_.take(records);
}

Result<void> Journal::commit() {
  const std::lock_guard lock(commit_mutex_);
  if (fenced_) return fence();
  for (bool retrying = true; retrying;) {
    retrying = in_doubt_ != nullptr;
    if (!retrying) {
      {
        const std::lock_guard swap_lock(append_mutex_);
        std::swap(taken_, appended_);
      }
      if (taken_.empty()) return {};
      // A copy, so that the appender gets its buffer back and need not allocate.
      in_doubt_ = std::make_shared<const RecordRun>(taken_);
      taken_.bytes.clear();
    }
    if (auto written = write(*in_doubt_); !written) return written;
    listener_(in_doubt_);
    committed_ = in_doubt_->last;
    waiting_bytes_ -= in_doubt_->bytes.size();
    in_doubt_.reset();
  }
  return {};
}

Result<void> Journal::write(const RecordRun& run) {
  const std::initializer_list<sql::Value> row = {run.last, run.first, epoch_, checksum_of(run), run.bytes};
  bool accepted = false;
  const auto accept = [&](const sql::Row&) { accepted = true; };
  // On PostgreSQL it is one statement: in an open transaction, a frozen server would block its successor.
  const auto in_one_statement = [&](sql::Connection& db) {
    return db.run(fmt::format("WITH head AS ({}) INSERT INTO journal SELECT $1, $2, $3, $4, $5 FROM head {}",
                              advance_head, overwrite),
                  row, accept);
  };
  const auto in_two = [&](sql::Connection& db) {
    auto advanced = db.run(advance_head, {run.last, run.first, epoch_}, accept);
    if (!advanced || !accepted) return advanced;
    return db.run(fmt::format("INSERT INTO journal VALUES ($1, $2, $3, $4, $5) {}", overwrite), row);
  };
  const auto written =
      database_->engine() == sql::Engine::postgres ? database_->use(in_one_statement) : database_->write(in_two);
  return !written || accepted ? written : fence();
}

Result<void> Journal::fence() {
  fenced_ = true;
  return fail(Errc::conflict, database_->name() +
                                  ": another server has taken this world's journal over, or the database has gone "
                                  "back to an earlier state; stop this server");
}

Result<void> Journal::trim(JournalPosition position) {
  const std::lock_guard lock(commit_mutex_);
  if (position <= trimmed_) return {};
  bool ours = false;
  const auto drop = [&](sql::Connection& db) {
    const auto marked = db.run("UPDATE journal_head SET trimmed = $1 WHERE epoch = $2 RETURNING last",
                               {position, epoch_}, [&](const sql::Row&) { ours = true; });
    return marked && ours ? db.run("DELETE FROM journal WHERE last <= $1", {position}) : marked;
  };
  if (auto dropped = database_->write(drop); !dropped) return dropped;
  if (!ours) return fence();
  trimmed_ = position;
  return {};
}

}  // namespace worldhold
