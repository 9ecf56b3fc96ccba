#include "worldhold/players/books.hpp"

#include <fmt/format.h>

#include "json_columns.hpp"
#include "ledger_sums.hpp"
#include "worldhold/base/hash_map.hpp"

namespace worldhold::players {

Result<std::vector<std::optional<Holder>>> read_holders(Shards& shards, std::span<const HolderId> ids) {
  std::vector<std::uint64_t> numbers(ids.size());
  std::transform(ids.begin(), ids.end(), numbers.begin(), value_of<HolderId>);
  HashMap<HolderId, std::optional<Holder>> found;
  const auto keep = [&](const sql::Row& row) { found[row.as<HolderId>(0)] = holder_in(row); };
  return shards.read_ids("SELECT * FROM holders WHERE id IN ({rows})", numbers, keep).map([&] {
    std::vector<std::optional<Holder>> holders;
    for (const HolderId id : ids) holders.push_back(found.try_emplace(id, Holder{id}).first->second);
    return holders;
  });
}

Result<std::vector<LedgerEntry>> read_history(Shards& shards, const Holder& holder, std::size_t limit,
                                              std::int64_t since_ms) {
  std::vector<LedgerEntry> entries;
  HashSet<EntryId> seen;
  for (EntryId next = holder.last_entry; next != EntryId{} && entries.size() < limit;) {
    std::optional<LedgerEntry> entry;
    bool dropped = false;
    const auto read = shards.read(shard_of(next), [&](sql::Connection& db) {
      auto found =
          db.run("SELECT * FROM ledger WHERE id = $1", {next}, [&](const sql::Row& row) { entry = entry_in(row); });
      if (!found || entry) return found;
      return db.run("SELECT 1 FROM ledger_sums WHERE id = $1 AND through >= $2", {lane_of(next).first, next},
                    [&](const sql::Row&) { dropped = true; });
    });
    if (!read) return fail(read.error());
    if (dropped) break;
    if (!entry || !seen.insert(next).second) {
      return fail(Errc::corrupt, fmt::format("entry {} of the ledger is missing or damaged", value_of(next)));
    }
    if (entry->time_ms < since_ms) break;
    next = entry->transfer.from == holder.id ? entry->transfer.from_previous : entry->transfer.to_previous;
    entries.push_back(std::move(*entry));
  }
  return entries;
}

Result<std::optional<std::uint64_t>> find_receipt(Shards& shards, HolderId holder, const std::string& key) {
  std::optional<std::uint64_t> fingerprint;
  const auto look = [&](sql::Connection& db) {
    return db.run("SELECT fingerprint FROM receipts WHERE holder = $1 AND key = $2", {holder, key},
                  [&](const sql::Row& row) { fingerprint = row.as<std::uint64_t>(0); });
  };
  return shards.read(shard_of(holder), look).map([&] { return fingerprint; });
}

}  // namespace worldhold::players
