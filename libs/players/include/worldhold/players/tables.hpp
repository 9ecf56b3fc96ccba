#pragma once

#include "worldhold/model/shard.hpp"
#include "worldhold/sql/table.hpp"

namespace worldhold::players {

// The tables whose ids carry a shard. Backups hold their places in the list, so new ones go at the end.
inline constexpr sql::Table holders_table{"holders", "iiiibj"}, ledger_table{"ledger", "iiiiiiiiit"},
    receipts_table{"receipts", "iiti"}, ledger_sums_table{"ledger_sums", "iib"};
inline constexpr sql::Table shard_tables[] = {
    {"accounts", "itbiiit"}, {"avatars", "iittiij"}, holders_table, ledger_table, receipts_table, ledger_sums_table};

constexpr sql::IdRange ids_of(Shard shard) {
  return {id_in<std::uint64_t>(shard, 0), id_in<std::uint64_t>(shard, UINT64_MAX)};
}

}  // namespace worldhold::players
