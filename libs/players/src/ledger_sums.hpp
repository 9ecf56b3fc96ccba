#pragma once

#include <map>

#include "worldhold/base/fingerprint.hpp"
#include "worldhold/players/books.hpp"
#include "worldhold/players/tables.hpp"

// The arithmetic of the audit. A holder's balance is one word: goods weigh a random odd number apiece, and its chain of
// entries cancels out link by link. So a wrong amount, kind or item shows, and so does a missing entry, even one that a
// later entry took back. Sums of these words are stored, so the hashes never change.
namespace worldhold::players {

inline std::uint64_t weight_of(std::string_view kind, ItemId item, std::int64_t amount) {
  return (mix_bits(fingerprint(bytes_of(kind)) + mix_bits(value_of(item))) | 1) * static_cast<std::uint64_t>(amount);
}
inline std::uint64_t link_of(EntryId entry) { return mix_bits(value_of(entry)); }

/// Counts the transfer, and calls `credit(holder, word)` for each end of it that is a holder.
template <class Credit>
void book(const Transfer& transfer, LedgerTotals& totals, const Credit& credit) {
  if (transfer.from == outside) totals.minted += transfer.amount;
  if (transfer.to == outside) totals.burned += transfer.amount;
  if (transfer.from != outside && transfer.to != outside) ++totals.transfers;
  const std::uint64_t weight = weight_of(transfer.kind, transfer.item, transfer.amount);
  if (transfer.from != outside) credit(transfer.from, link_of(transfer.id) - link_of(transfer.from_previous) - weight);
  if (transfer.to != outside) credit(transfer.to, link_of(transfer.id) - link_of(transfer.to_previous) + weight);
}

/// The balances of all the holders of one shard, in two words. If one alone is not 0, they still tell whose it is.
struct PooledBalances {
  std::uint64_t once = 0, twice = 0;  // The sums of each balance times its holder's factor, and times that squared.

  static std::uint64_t factor_of(HolderId holder) { return mix_bits(value_of(holder)) | 1; }
  void add(HolderId holder, std::uint64_t balance) {
    once += balance * factor_of(holder);
    twice += balance * factor_of(holder) * factor_of(holder);
  }
  bool even() const { return once == 0 && twice == 0; }
  bool is_due_to(HolderId holder) const { return !even() && twice == once * factor_of(holder); }
};

/// What is left of entries that were dropped. Its size does not depend on their number.
struct LedgerSums {
  LedgerTotals totals;
  std::map<Shard, PooledBalances> pools;

  void add(const Transfer& transfer);
  /// Adds what `encode` gave.
  [[nodiscard]] Result<void> add(Bytes encoded);
  Buffer encode() const;
};

LedgerEntry entry_in(const sql::Row& row);

/// The entries of the same shard and journal, which are written in the order of their ids. The first id of such a lane
/// is also that of its row of sums.
sql::IdRange lane_of(EntryId entry);

}  // namespace worldhold::players
