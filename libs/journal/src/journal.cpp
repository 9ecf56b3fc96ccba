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
    "ALTER TABLE journal_head ADD COLUMN number BIGINT NOT NULL DEFAULT 0;"
    "CREATE UNIQUE INDEX journal_heads ON journal_head (number)",
};

// A run goes in only behind an update of the head, whose row lock orders it against a takeover. A second try finds
// the head moved already, and still writes the row, so that success always means a fresh, acknowledged write.
constexpr std::string_view advance_head =
    "UPDATE journal_head SET last = $1 WHERE number = $4 AND epoch = $3 AND last IN ($2 - 1, $1) RETURNING last";
constexpr std::string_view overwrite = "ON CONFLICT (last) DO UPDATE SET records = excluded.records RETURNING last";

std::int64_t checksum_of(const RecordRun& run) {
  return static_cast<std::int64_t>(XXH3_64bits_withSeed(run.bytes.data(), run.bytes.size(), run.last));
}

/// Null if it is damaged.
std::shared_ptr<const RecordRun> run_in(const sql::Row& row) {
  const Bytes bytes = row.blob(3);
  auto run = std::make_shared<const RecordRun>(
      RecordRun{row.as<JournalPosition>(0), row.as<JournalPosition>(1), {bytes.begin(), bytes.end()}});
  return checksum_of(*run) == row.integer(2) ? run : nullptr;
}

}  // namespace

Result<void> Journal::create(sql::Database& database, JournalPosition last, std::uint32_t epoch) {
  bool unused = false;
  return database.migrate("journal", journal_schema)
      .and_then([&] {
        return database.write([&](sql::Connection& db) {
          return db.run(
              "UPDATE journal_head SET last = $1, trimmed = $1, epoch = $2 WHERE number = 0 AND opened = 0 RETURNING "
              "last",
              {last, epoch}, [&](const sql::Row&) { unused = true; });
        });
      })
      .and_then([&]() -> Result<void> {
        if (unused) return {};
        return fail(Errc::invalid_argument, database.name() + " already holds a world that has been in use");
      });
}

Result<void> Journal::create_for_cluster(sql::Database& database, JournalPosition last) {
  sql::Rows heads({sql::Type::integer, sql::Type::integer});
  for (std::uint32_t number = 1; number <= UINT8_MAX; ++number) heads.add({number, first_position_of(number) + last});
  return database.write([&](sql::Connection& db) {
    return db.run_bulk("INSERT INTO journal_head SELECT 0, @2, @2, 1, @1 {from} WHERE true ON CONFLICT DO NOTHING",
                       heads);
  });
}

Result<std::unique_ptr<Journal>> Journal::take(std::shared_ptr<sql::Database> database, std::uint32_t number,
                                               std::string_view statement,
                                               std::initializer_list<sql::Value> parameters) {
  const auto version = database->schema_version("journal");
  if (!version) return fail(version.error());
  if (*version == 0) return fail(Errc::not_found, database->name() + " holds no journal");
  auto journal = std::make_unique<Journal>(std::move(database));
  journal->number_ = number;
  const auto take_over = [&](sql::Connection& db) {
    return db.run(statement, parameters, [&](const sql::Row& row) {
      journal->epoch_ = row.as<std::uint32_t>(0);
      journal->committed_ = row.as<JournalPosition>(1);
      journal->trimmed_ = row.as<JournalPosition>(2);
    });
  };
  const auto opened = journal->database_->migrate("journal", journal_schema).and_then([&] {
    return journal->database_->write(take_over);
  });
  if (!opened) return fail(opened.error());
  if (journal->epoch_ != 0) return journal;
  if (number != 0) return fail(journal->fence().error());
  return fail(Errc::corrupt, journal->database_->name() + ": the journal has lost its head");
}

Result<std::unique_ptr<Journal>> Journal::open(std::shared_ptr<sql::Database> database) {
  return take(std::move(database), 0,
              "UPDATE journal_head SET epoch = epoch + 1, opened = 1 WHERE number = 0 RETURNING epoch, last, trimmed",
              {});
}

// A seized head keeps its server's number, negated.
Result<std::unique_ptr<Journal>> Journal::open(std::shared_ptr<sql::Database> database, std::uint32_t number,
                                               NodeId server) {
  return take(std::move(database), number,
              "UPDATE journal_head SET epoch = $2 WHERE number = $1 AND abs(epoch) < $2 RETURNING epoch, last, trimmed",
              {number, server});
}

Result<std::unique_ptr<Journal>> Journal::seize(std::shared_ptr<sql::Database> database, std::uint32_t number,
                                                NodeId server) {
  return take(
      std::move(database), number,
      "UPDATE journal_head SET epoch = -$2 WHERE number = $1 AND abs(epoch) <= $2 RETURNING -epoch, last, trimmed",
      {number, server});
}

Result<std::vector<Journal::Span>> Journal::spans(sql::Connection& db) {
  std::vector<Span> spans;
  const auto keep = [&](const sql::Row& row) {
    spans.push_back({row.as<JournalPosition>(0), row.as<JournalPosition>(1)});
  };
  return db.run("SELECT trimmed, last FROM journal_head ORDER BY number", {}, keep).map([&] { return spans; });
}

Result<std::vector<Journal::Span>> Journal::spans(sql::Database& database) {
  return database.get([](sql::Connection& db) { return spans(db); });
}

Result<void> Journal::read_tails(sql::Connection& db, const Listener& visit) {
  Result<void> sound;
  return db
      .run("SELECT first, last, checksum, records FROM journal ORDER BY last", {},
           [&](const sql::Row& row) {
             const auto run = run_in(row);
             if (run == nullptr)
               sound = fail(Errc::corrupt, fmt::format("record {} of the journal is damaged", row.integer(0)));
             if (sound) visit(run);
           })
      .and_then([&] { return sound; });
}

Result<void> Journal::read_all(const Listener& visit) {
  JournalPosition next = trimmed_ + 1;
  bool sound = true;
  auto read = database_->use([&](sql::Connection& db) {
    return db.run("SELECT first, last, checksum, records FROM journal WHERE last BETWEEN $1 AND $2 ORDER BY last",
                  {first_position_of(number_), first_position_of(number_ + 1)}, [&](const sql::Row& row) {
                    const auto run = run_in(row);
                    sound = sound && run != nullptr && run->first <= next && run->last >= next;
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

Result<void> Journal::pause(const std::function<Result<void>()>& work) {
  const std::lock_guard lock(commit_mutex_);
  return work();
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
  const std::initializer_list<sql::Value> row = {run.last, run.first, epoch_, number_, checksum_of(run), run.bytes};
  bool accepted = false;
  const auto accept = [&](const sql::Row&) { accepted = true; };
  // On PostgreSQL it is one statement: in an open transaction, a frozen server would block its successor.
  const auto in_one_statement = [&](sql::Connection& db) {
    return db.run(fmt::format("WITH head AS ({}) INSERT INTO journal SELECT $1, $2, $3, $5, $6 FROM head {}",
                              advance_head, overwrite),
                  row, accept);
  };
  const auto in_two = [&](sql::Connection& db) {
    auto advanced = db.run(advance_head, {run.last, run.first, epoch_, number_}, accept);
    if (!advanced || !accepted) return advanced;
    return db.run(fmt::format("INSERT INTO journal VALUES ($1, $2, $3, $5, $6) {}", overwrite), row);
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
    const auto marked = db.run(
        "UPDATE journal_head SET trimmed = $1 WHERE abs(epoch) = $2 AND trimmed <= $1 AND number = $3 RETURNING last",
        {position, epoch_, number_}, [&](const sql::Row&) { ours = true; });
    return marked && ours
               ? db.run("DELETE FROM journal WHERE last BETWEEN $1 AND $2", {first_position_of(number_), position})
               : marked;
  };
  if (auto dropped = database_->write(drop); !dropped) return dropped;
  if (!ours) return fence();
  trimmed_ = position;
  return {};
}

}  // namespace worldhold
