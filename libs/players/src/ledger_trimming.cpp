#include "ledger_sums.hpp"

namespace worldhold::players {
namespace {

constexpr std::int64_t entries_a_transaction = 10'000;

/// Moves some of the lane's oldest entries into its sums.
Result<void> sum_up(sql::Connection& db, sql::IdRange lane, std::int64_t before_ms) {
  LedgerSums sums;
  std::uint64_t through = 0, last = 0;
  Result<void> decoded;
  const auto carry_on = [&](const sql::Row& row) {
    through = row.as<std::uint64_t>(0);
    decoded = sums.add(row.blob(1));
  };
  bool old = true;
  const auto add = [&](const sql::Row& row) {
    const LedgerEntry entry = entry_in(row);
    old = old && entry.time_ms < before_ms;
    if (!old) return;
    last = value_of(entry.transfer.id);
    // The replay of a cluster's journal may have written it again.
    if (last > through) sums.add(entry.transfer);
  };
  return db.run("INSERT INTO ledger_sums VALUES ($1, 0, $2) ON CONFLICT DO NOTHING", {lane.first, sums.encode()})
      .and_then(
          [&] { return db.run("SELECT through, sums FROM ledger_sums WHERE id = $1 {lock}", {lane.first}, carry_on); })
      .and_then([&] { return decoded; })
      .and_then([&] {
        return db.run("SELECT * FROM ledger WHERE id BETWEEN $1 AND $2 ORDER BY id LIMIT $3",
                      {lane.first, lane.last, entries_a_transaction}, add);
      })
      .and_then([&] {
        return db.run("DELETE FROM ledger WHERE id BETWEEN $1 AND $2", {lane.first, last});
      })
      .and_then([&] {
        return db.run("UPDATE ledger_sums SET through = $2, sums = $3 WHERE id = $1",
                      {lane.first, std::max(through, last), sums.encode()});
      });
}

}  // namespace

Result<void> trim_ledger(Shards& shards, std::int64_t before_ms, const std::atomic<bool>& stopping) {
  for (std::size_t index = 0; index < shard_count; ++index) {
    const auto shard = static_cast<Shard>(index);
    for (sql::IdRange rest = ids_of(shard); !stopping;) {
      std::optional<LedgerEntry> oldest;
      auto done = shards.read(shard, [&](sql::Connection& db) {
        return db.run("SELECT * FROM ledger WHERE id BETWEEN $1 AND $2 ORDER BY id LIMIT 1", {rest.first, rest.last},
                      [&](const sql::Row& row) { oldest = entry_in(row); });
      });
      if (!done) return done;
      if (!oldest) break;
      const sql::IdRange lane = lane_of(oldest->transfer.id);
      if (oldest->time_ms >= before_ms) {
        rest.first = lane.last + 1;
      } else if (done = shards.write(shard, [&](sql::Connection& db) { return sum_up(db, lane, before_ms); }); !done) {
        return done;
      }
    }
  }
  return {};
}

}  // namespace worldhold::players
