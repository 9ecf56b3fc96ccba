#pragma once

#include "worldhold/model/ledger.hpp"
#include "worldhold/players/shards.hpp"

// What the tables say about items. They are as fresh as the projection's last write. Any thread may call these.
namespace worldhold::players {

/// One for each id, in order. A holder that was never stored is empty, and one whose row is damaged is absent.
[[nodiscard]] Result<std::vector<std::optional<Holder>>> read_holders(Shards& shards, std::span<const HolderId> ids);

struct LedgerEntry {
  Transfer transfer;
  std::int64_t time_ms = 0;
};
/// The holder's latest transfers that the ledger still has, newest first.
[[nodiscard]] Result<std::vector<LedgerEntry>> read_history(Shards& shards, const Holder& holder, std::size_t limit,
                                                            std::int64_t since_ms = 0);

/// The fingerprint of the request that used this key, if any has.
[[nodiscard]] Result<std::optional<std::uint64_t>> find_receipt(Shards& shards, HolderId holder,
                                                                const std::string& key);

/// Drops the entries from before that time, and keeps of them what the audit needs. Servers may do so at once.
[[nodiscard]] Result<void> trim_ledger(Shards& shards, std::int64_t before_ms, const std::atomic<bool>& stopping);

struct LedgerTotals {
  __extension__ using Total = __int128;  // Many full stacks are more than 64 bits hold.
  Total minted = 0, burned = 0;
  std::uint64_t transfers = 0;  // From one holder to another.
};

struct AuditReport : LedgerTotals {
  Total held = 0;
  std::uint64_t holders = 0;
  std::vector<std::string> faults;  // The first hundred or so.
};

/// Adds up every row of the ledger, and compares each holder's row with what the ledger has left it.
[[nodiscard]] Result<AuditReport> audit(std::span<const Shards::Snapshot> snapshots);

}  // namespace worldhold::players
