#include "worldhold/players/books.hpp"

#include <fmt/format.h>

#include "json_columns.hpp"
#include "schema.hpp"
#include "worldhold/base/hash_map.hpp"

namespace worldhold::players {
namespace {

constexpr std::size_t audit_faults_max = 100;

LedgerEntry entry_in(const sql::Row& row) {
  return {{row.as<EntryId>(0), row.as<Cause>(2), row.as<HolderId>(3), row.as<HolderId>(4), row.as<EntryId>(5),
           row.as<EntryId>(6), std::string(row.text(9)), row.integer(7), row.as<ItemId>(8)},
          row.integer(1)};
}

class Auditor {
 public:
  void add(const Transfer& transfer) {
    if (transfer.amount <= 0 || transfer.from == transfer.to)
      fault(fmt::format("entry {} makes no sense", value_of(transfer.id)));
    if (transfer.from == outside) report_.minted += transfer.amount;
    if (transfer.to == outside) report_.burned += transfer.amount;
    if (transfer.from != outside && transfer.to != outside) ++report_.transfers;
    const std::uint64_t weight = weight_of(transfer.kind, transfer.item, transfer.amount);
    if (transfer.from != outside)
      balances_[transfer.from] += link_of(transfer.id) - link_of(transfer.from_previous) - weight;
    if (transfer.to != outside) balances_[transfer.to] += link_of(transfer.id) - link_of(transfer.to_previous) + weight;
  }

  void add(HolderId id, const std::optional<Holder>& holder) {
    ++report_.holders;
    if (!holder) return fault(fmt::format("the row of holder {} is damaged", value_of(id)));
    std::uint64_t& balance = balances_[id];
    balance -= link_of(holder->last_entry);
    for (const Item& item : holder->items) {
      report_.held += item.amount;
      balance -= weight_of(item.kind, item.id, item.amount);
      if (item.id != ItemId{} && !uniques_.insert(item.id).second)
        fault(fmt::format("item {} exists twice", value_of(item.id)));
    }
  }

  AuditReport finish() {
    if (report_.minted - report_.burned != report_.held) {
      fault(fmt::format("{} were minted and {} burned, but {} are held", report_.minted, report_.burned, report_.held));
    }
    for (const auto& [id, balance] : balances_) {
      if (balance != 0) fault(fmt::format("holder {} does not agree with the ledger", value_of(id)));
    }
    return report_;
  }

 private:
  // A holder's balance is one word: goods weigh a random odd number apiece, and its chain of entries cancels out link
  // by link. So a wrong amount, kind or item shows, and so does a missing entry, even one that a later entry took back.
  static std::uint64_t weight_of(std::string_view kind, ItemId item, std::int64_t amount) {
    return (mix_bits(std::hash<std::string_view>()(kind) + mix_bits(value_of(item))) | 1) *
           static_cast<std::uint64_t>(amount);
  }
  static std::uint64_t link_of(EntryId entry) { return mix_bits(value_of(entry)); }
  void fault(std::string sentence) {
    if (report_.faults.size() < audit_faults_max) report_.faults.push_back(std::move(sentence));
  }

  AuditReport report_;
  HashMap<HolderId, std::uint64_t> balances_;
  HashSet<ItemId> uniques_;
};

}  // namespace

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
    const auto read = shards.read(shard_of(next), [&](sql::Connection& db) {
      return db.run("SELECT * FROM ledger WHERE id = $1", {next}, [&](const sql::Row& row) { entry = entry_in(row); });
    });
    if (!read) return fail(read.error());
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

Result<AuditReport> audit(std::span<const Shards::Snapshot> snapshots) {
  Auditor auditor;
  const auto add_entry = [&](const sql::Row& row) { auditor.add(entry_in(row).transfer); };
  const auto add_holder = [&](const sql::Row& row) { auditor.add(row.as<HolderId>(0), holder_in(row)); };
  for (const Shards::Snapshot& snapshot : snapshots) {
    for (std::size_t index = 0; index < shard_count; ++index) {
      if (!snapshot.held[index]) continue;
      const auto shard = static_cast<Shard>(index);
      const auto read = scan_table(*snapshot.connection, ledger_table, ids_of(shard), add_entry).and_then([&] {
        return scan_table(*snapshot.connection, holders_table, ids_of(shard), add_holder);
      });
      if (!read) return fail(read.error());
    }
  }
  return auditor.finish();
}

}  // namespace worldhold::players
