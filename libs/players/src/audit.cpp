#include <fmt/format.h>

#include "json_columns.hpp"
#include "ledger_sums.hpp"
#include "worldhold/base/hash_map.hpp"

namespace worldhold::players {
namespace {

constexpr std::size_t audit_faults_max = 100;

class Auditor {
 public:
  /// A lane's sums come before its entries.
  void add_sums(const sql::Row& row) {
    summed_through_[row.as<std::uint64_t>(0)] = row.as<EntryId>(1);
    if (const auto added = sums_.add(row.blob(2)); !added) fault(added.error().message);
  }

  void add(const Transfer& transfer) {
    const EntryId* through = find_in(summed_through_, lane_of(transfer.id).first);
    if (through != nullptr && transfer.id <= *through) return;
    if (transfer.amount <= 0 || transfer.from == transfer.to)
      fault(fmt::format("entry {} makes no sense", value_of(transfer.id)));
    book(transfer, sums_.totals, [this](HolderId holder, std::uint64_t word) { balances_[holder] += word; });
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
    static_cast<LedgerTotals&>(report_) = sums_.totals;
    if (report_.minted - report_.burned != report_.held) {
      fault(fmt::format("{} were minted and {} burned, but {} are held", report_.minted, report_.burned, report_.held));
    }
    std::map<Shard, PooledBalances>& pools = sums_.pools;
    for (const auto& [id, balance] : balances_) {
      if (const auto pool = pools.find(shard_of(id)); pool != pools.end()) {
        pool->second.add(id, balance);
      } else if (balance != 0) {
        blame(id);
      }
    }
    std::erase_if(pools, [](const auto& pool) { return pool.second.even(); });
    for (const auto& [id, balance] : balances_) {
      const auto pool = pools.find(shard_of(id));
      if (pool == pools.end() || !pool->second.is_due_to(id)) continue;
      blame(id);
      pools.erase(pool);
    }
    for (const auto& [shard, pool] : pools)
      fault(fmt::format("holders of shard {} do not agree with the ledger", shard));
    return report_;
  }

 private:
  void blame(HolderId id) { fault(fmt::format("holder {} does not agree with the ledger", value_of(id))); }
  void fault(std::string sentence) {
    if (report_.faults.size() < audit_faults_max) report_.faults.push_back(std::move(sentence));
  }

  AuditReport report_;
  LedgerSums sums_;
  HashMap<std::uint64_t, EntryId> summed_through_;  // By lane.
  HashMap<HolderId, std::uint64_t> balances_;
  HashSet<ItemId> uniques_;
};

}  // namespace

Result<AuditReport> audit(std::span<const Shards::Snapshot> snapshots) {
  Auditor auditor;
  const std::pair<sql::Table, sql::Visit> scans[] = {
      {ledger_sums_table, [&](const sql::Row& row) { auditor.add_sums(row); }},
      {ledger_table, [&](const sql::Row& row) { auditor.add(entry_in(row).transfer); }},
      {holders_table, [&](const sql::Row& row) { auditor.add(row.as<HolderId>(0), holder_in(row)); }}};
  for (const Shards::Snapshot& snapshot : snapshots) {
    for (std::size_t shard = 0; shard < shard_count; ++shard) {
      if (!snapshot.held[shard]) continue;
      for (const auto& [table, visit] : scans) {
        const auto read = scan_table(*snapshot.connection, table, ids_of(static_cast<Shard>(shard)), visit);
        if (!read) return fail(read.error());
      }
    }
  }
  return auditor.finish();
}

}  // namespace worldhold::players
