#include "shared_shelf.hpp"
#include "worldhold/base/hash_map.hpp"
#include "worldhold/sql/table.hpp"

namespace worldhold::world {

namespace {

using sql::Type;

constexpr std::string_view shelf_schema[] = {
    "CREATE TABLE checkpoints (journal {id}, position BIGINT NOT NULL) {often_updated};"
    // A chunk's id is its lock.
    "CREATE TABLE chunks (id {id}, run BIGINT NOT NULL, count BIGINT NOT NULL, record {blob} NOT NULL) {often_updated};"
    // An erased entry stays, empty, until every server has read that.
    "CREATE TABLE shared_entries (name {blob} PRIMARY KEY, value {blob} NOT NULL, turn BIGINT NOT NULL);"
    "CREATE INDEX shared_entries_by_turn ON shared_entries (turn);"
    "CREATE TABLE entries_turn (turn BIGINT NOT NULL);"
    "INSERT INTO entries_turn VALUES (0)",
};

constexpr std::size_t chunks_a_statement = 512, unsent_bytes_max = 4 << 20;

/// Those that are not stored get empty bytes.
Result<void> fetch_chunks(sql::Connection& db, std::span<const ChunkPos> chunks, HashMap<ChunkPos, Buffer>& found) {
  sql::Rows ids({Type::integer});
  for (const ChunkPos pos : chunks) {
    if (found.try_emplace(pos).second) ids.add({lock_of(pos)});
  }
  return db.run_bulk("SELECT id, record FROM chunks WHERE id IN ({rows})", ids, [&](const sql::Row& row) {
    found[*chunk_under(row.as<LockId>(0))].assign(row.blob(1).begin(), row.blob(1).end());
  });
}

class TableWriter final : public ChunkWriter {
 public:
  TableWriter(sql::Connection& db, std::span<const ChunkPos> expected) : db_(db), expected_(expected) {}

  Result<std::optional<ChunkRecord>> read(ChunkPos pos) override {
    Result<void> fetched;
    if (!known_.contains(pos)) {
      const bool is_next = !expected_.empty() && expected_.front() == pos;
      const auto ahead = is_next ? expected_.first(std::min(expected_.size(), chunks_a_statement)) : std::span(&pos, 1);
      if (is_next) expected_ = expected_.subspan(ahead.size());
      if (is_next || known_.size() > chunks_a_statement) fetched = finish();
      fetched = fetched.and_then([&] { return fetch_chunks(db_, ahead, known_); });
    }
    // Whatever ails the database, the chunk is not to be given up as damaged.
    return fetched ? parse_stored(known_.at(pos)) : fail(Errc::unavailable, fetched.error().message);
  }

  Result<void> write(ChunkPos pos, const Buffer& record) override {
    known_[pos] = record;
    unsent_.insert(pos);
    return (unsent_bytes_ += record.size() + 64) < unsent_bytes_max ? Result<void>() : finish();
  }

  Result<void> finish() {
    sql::Rows rows({Type::integer, Type::integer, Type::integer, Type::blob});
    for (const ChunkPos pos : unsent_) {
      const Buffer& record = known_.at(pos);
      const ChunkVersion version = parse_record(record).value_or(ChunkRecord{{0, 1}}).version;
      rows.add({lock_of(pos), version.run, version.count, record});
    }
    known_.clear();
    unsent_.clear();
    unsent_bytes_ = 0;
    return db_.run_bulk(
        "INSERT INTO chunks {rows} ON CONFLICT (id) DO UPDATE SET run = excluded.run, count = excluded.count, record = "
        "excluded.record",
        rows);
  }

 private:
  sql::Connection& db_;
  std::span<const ChunkPos> expected_;
  HashMap<ChunkPos, Buffer> known_;
  HashSet<ChunkPos> unsent_;
  std::size_t unsent_bytes_ = 0;
};

/// The turn's row is held until the commit, so turns become visible in order.
template <class Entries>
Result<void> share_entries(sql::Connection& db, const Entries& entries) {
  if (entries.empty()) return {};
  std::uint64_t turn = 0;
  if (auto raised = db.run("UPDATE entries_turn SET turn = turn + 1 RETURNING turn", {},
                           [&](const sql::Row& row) { turn = row.as<std::uint64_t>(0); });
      !raised)
    return raised;
  sql::BulkWriter rows(db, sql::Rows({Type::blob, Type::blob, Type::integer}),
                       "INSERT INTO shared_entries {rows} ON CONFLICT (name) DO UPDATE SET value = excluded.value, "
                       "turn = excluded.turn");
  for (const auto& [key, value] : entries) rows.add({bytes_of(key), bytes_of(value), turn});
  return rows.finish();
}

}  // namespace

Result<void> SharedShelf::create(sql::Database& database, const Shelf& from, const std::vector<Entry>& entries,
                                 JournalPosition last) {
  sql::Rows positions({Type::integer, Type::integer});
  for (std::uint32_t journal = 1; journal <= UINT8_MAX; ++journal)
    positions.add({journal, first_position_of(journal) + last});
  const auto fill = [&](sql::Connection& db) {
    TableWriter writer(db, {});
    return db.script("DELETE FROM checkpoints; DELETE FROM chunks; DELETE FROM shared_entries")
        .and_then([&] { return db.run_bulk("INSERT INTO checkpoints {rows}", positions); })
        .and_then([&] { return copy_chunks(from, writer); })
        .and_then([&] { return writer.finish(); })
        .and_then([&] { return share_entries(db, entries); });
  };
  return database.migrate("shared shelf", shelf_schema).and_then([&] { return database.write(fill); });
}

Result<std::unique_ptr<SharedShelf>> SharedShelf::open(std::shared_ptr<sql::Database> database,
                                                       const cluster::Member& writer) {
  auto shelf = std::make_unique<SharedShelf>(std::move(database), writer);
  const auto read = [&](sql::Connection& db) { return shelf->lock_position(db, shelf->opened_at_); };
  return shelf->database_->migrate("shared shelf", shelf_schema)
      .and_then([&] { return shelf->database_->use(read); })
      .map([&] { return std::move(shelf); });
}

Result<std::vector<JournalPosition>> SharedShelf::checkpoints(sql::Connection& db) {
  std::vector<JournalPosition> all;
  const auto keep = [&](const sql::Row& row) { all.push_back(row.as<JournalPosition>(0)); };
  return db.run("SELECT position FROM checkpoints ORDER BY journal", {}, keep).map([&] { return std::move(all); });
}

Result<void> SharedShelf::scan(sql::Connection& db, const std::function<Result<void>(LockId, Bytes)>& visit) {
  Result<void> visited;
  const auto pass_on = [&](const sql::Row& row) {
    if (visited) visited = visit(row.as<LockId>(0), row.blob(3));
  };
  return scan_table(db, {"chunks", "iiib"}, {}, pass_on, [&] { return visited; });
}

Result<void> SharedShelf::lock_position(sql::Connection& db, JournalPosition& position) const {
  return db.run("SELECT position FROM checkpoints WHERE journal = $1 {lock}", {journal_},
                [&](const sql::Row& row) { position = row.as<JournalPosition>(0); });
}

Result<void> SharedShelf::read(std::span<const ChunkPos> chunks, const Visit& visit) const {
  for (std::span<const ChunkPos> some; !chunks.empty(); chunks = chunks.subspan(some.size())) {
    some = chunks.first(std::min(chunks.size(), chunks_a_statement));
    HashMap<ChunkPos, Buffer> found;
    if (auto fetched = database_->use([&](sql::Connection& db) { return fetch_chunks(db, some, found); }); !fetched)
      return fetched;
    for (const ChunkPos pos : some) {
      if (!visit(pos, Bytes(found.at(pos)))) return {};
    }
  }
  return {};
}

Result<std::vector<ListedChunk>> SharedShelf::list(const ChunkBox& box, bool /*with_versions*/) const {
  std::vector<ListedChunk> chunks;
  const auto add = [&](const sql::Row& row) {
    if (const ChunkPos pos = *chunk_under(row.as<LockId>(0)); box.contains(pos))
      chunks.push_back({pos, {row.as<std::uint32_t>(1), row.as<std::uint64_t>(2)}});
  };
  const auto read = [&](sql::Connection& db) {
    return db.run("SELECT id, run, count FROM chunks WHERE id BETWEEN $1 AND $2", {lock_of(box.min), lock_of(box.max)},
                  add);
  };
  return database_->use(read).map([&] { return std::move(chunks); });
}

Result<bool> SharedShelf::may_hold_over(const ChunkBox& box, std::size_t count) const {
  bool more = false;
  const auto look = [&](sql::Connection& db) {
    return db.run("SELECT 1 FROM chunks WHERE id BETWEEN $1 AND $2 LIMIT 1 OFFSET $3",
                  {lock_of(box.min), lock_of(box.max), count}, [&](const sql::Row&) { more = true; });
  };
  return database_->use(look).map([&] { return more; });
}

Result<JournalPosition> SharedShelf::write(const Batch& batch) {
  assumed.collect(assuming_);
  JournalPosition reached = 0;
  const auto apply = [&](sql::Connection& db) -> Result<void> {
    if (auto locked = lock_position(db, reached); !locked || reached != batch.from) return locked;
    TableWriter writer(db, batch.chunks);
    return batch.fill(writer)
        .and_then([&] { return writer.finish(); })
        .and_then([&] { return cluster::Registry::take_locks(db, writer_, assuming_); })
        .and_then([&] {
          return db.run("UPDATE checkpoints SET position = $2 WHERE journal = $1", {journal_, reached = batch.to});
        })
        .and_then([&] { return share_entries(db, batch.entries); })
        .map([&] { wrote_entries = wrote_entries || !batch.entries.empty(); });
  };
  const auto written = database_->write(apply);
  if (written && reached == batch.to) assuming_.clear();
  return written.map([&] { return reached; });
}

Result<void> SharedShelf::write_directly(const std::function<Result<void>(ChunkWriter&)>& fill) {
  return database_->write([&](sql::Connection& db) {
    TableWriter writer(db, {});
    return cluster::Registry::check_member(db, writer_)
        .and_then([&] { return fill(writer); })
        .and_then([&] { return writer.finish(); })
        .and_then([&] {
          JournalPosition unused = 0;
          return lock_position(db, unused);
        });
  });
}

Result<void> SharedShelf::await_writes() {
  JournalPosition unused = 0;
  return database_->use([&](sql::Connection& db) { return lock_position(db, unused); });
}

Result<SharedShelf::News> SharedShelf::read_news() {
  News news;
  std::uint64_t turn = 0;
  const auto note_counts = [&](const sql::Row& row) {
    turn = row.as<std::uint64_t>(0);
    news.materials = row.as<std::size_t>(1);
  };
  const auto note_entry = [&](const sql::Row& row) {
    news.entries.push_back({{std::string(row.text(0)), std::string(row.text(1))}, row.as<JournalPosition>(2)});
  };
  const auto read = [&](sql::Connection& db) {
    auto counted = db.run("SELECT turn, (SELECT max(id) + 1 FROM materials) FROM entries_turn", {}, note_counts);
    if (!counted || turn == entries_read_) return counted;
    return db.run(
        "SELECT name, value, (SELECT position FROM checkpoints WHERE journal = $2) FROM shared_entries WHERE turn > $1",
        {entries_read_.load(), journal_}, note_entry);
  };
  return database_->use(read).map([&] {
    entries_read_ = turn;
    return std::move(news);
  });
}

Result<std::vector<Entry>> SharedShelf::entries() {
  entries_read_ = 0;
  return read_news().map([](News news) {
    std::vector<Entry> entries;
    for (SharedEntry& shared : news.entries) {
      if (!shared.entry.value.empty()) entries.push_back(std::move(shared.entry));
    }
    return entries;
  });
}

Result<void> SharedShelf::read_versions(std::span<Grant> grants) const {
  sql::Rows ids({Type::integer});
  HashMap<LockId, Grant*> by_lock;
  for (Grant& grant : grants) {
    if (chunk_under(grant.lock) && by_lock.try_emplace(grant.lock, &grant).second) ids.add({grant.lock});
  }
  const auto note = [&](const sql::Row& row) {
    by_lock.at(row.as<LockId>(0))->version = {row.as<std::uint32_t>(1), row.as<std::uint64_t>(2)};
  };
  if (ids.empty()) return {};
  return database_->use([&](sql::Connection& db) {
    return db.run_bulk("SELECT id, run, count FROM chunks WHERE id IN ({rows})", ids, note);
  });
}

Result<void> SharedShelf::forget_erased(std::uint64_t read_by_all) {
  return database_->write([&](sql::Connection& db) {
    return db.run(
        "DELETE FROM shared_entries WHERE name IN (SELECT name FROM shared_entries WHERE turn <= $1 AND length(value) "
        "= 0 {lock_free})",
        {read_by_all});
  });
}

}  // namespace worldhold::world
