#include "ledger_sums.hpp"

namespace worldhold::players {
namespace {
constexpr std::uint8_t sums_format = 1;
}

void LedgerSums::add(const Transfer& transfer) {
  book(transfer, totals, [this](HolderId holder, std::uint64_t word) { pools[shard_of(holder)].add(holder, word); });
}

Result<void> LedgerSums::add(Bytes encoded) {
  ByteReader in(encoded);
  const auto format = in.fixed<std::uint8_t>();
  if (format > sums_format) return fail(Errc::too_new, "the ledger was summed by a newer version: upgrade Worldhold");
  totals.minted += in.fixed<LedgerTotals::Total>();
  totals.burned += in.fixed<LedgerTotals::Total>();
  totals.transfers += in.varint();
  while (in.ok() && !in.finished()) {
    PooledBalances& pool = pools[in.fixed<Shard>()];
    pool.once += in.fixed<std::uint64_t>();
    pool.twice += in.fixed<std::uint64_t>();
  }
  return format != 0 && in.ok() ? Result<void>() : fail(Errc::corrupt, "a row of ledger_sums is damaged");
}

Buffer LedgerSums::encode() const {
  Buffer encoded;
  ByteWriter out(encoded);
  out.fixed(sums_format);
  out.fixed(totals.minted);
  out.fixed(totals.burned);
  out.varint(totals.transfers);
  for (const auto& [shard, pool] : pools) {
    out.fixed(shard);
    out.fixed(pool.once);
    out.fixed(pool.twice);
  }
  return encoded;
}

LedgerEntry entry_in(const sql::Row& row) {
  return {{row.as<EntryId>(0), row.as<Cause>(2), row.as<HolderId>(3), row.as<HolderId>(4), row.as<EntryId>(5),
           row.as<EntryId>(6), std::string(row.text(9)), row.integer(7), row.as<ItemId>(8)},
          row.integer(1)};
}

sql::IdRange lane_of(EntryId entry) {
  const auto first_of = [&](std::uint32_t journal) {
    const JournalPosition position = first_position_of(journal);
    return id_in<std::uint64_t>(shard_of(entry), 0) + (position << index_bits_at(position));
  };
  const std::uint64_t id = value_of(entry), width = first_of(2) - first_of(1);
  if (id < first_of(1)) return {first_of(0), first_of(1) - 1};
  return {id - id % width, id - id % width + width - 1};
}

}  // namespace worldhold::players
