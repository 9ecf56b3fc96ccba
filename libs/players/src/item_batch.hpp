#pragma once

#include "worldhold/base/hash_map.hpp"
#include "worldhold/model/ledger.hpp"
#include "worldhold/players/shards.hpp"

namespace worldhold::players {

/// What many records have to say about items, ready to be written with one row for each holder that they changed.
class ItemBatch {
 public:
  [[nodiscard]] Result<void> add(const Record& record);
  /// Call it between the last add() and write().
  void sort();
  /// Harmless to repeat. Several threads may call it at once.
  [[nodiscard]] Result<void> write(sql::Connection& db, const ShardSet& held, const Shards::Positions* reached) const;

 private:
  struct Entry {
    Transfer transfer;
    std::int64_t time_ms;
  };
  struct Image {
    HolderId id;
    std::size_t offset, size;  // In image_bytes_.
  };

  [[nodiscard]] Result<void> write_holders(sql::Connection& db, const ShardSet& held) const;

  std::array<std::vector<Entry>, shard_count> entries_;
  std::vector<Receipt> receipts_;
  std::vector<Image> images_;
  HashMap<HolderId, std::size_t> image_of_;
  Buffer image_bytes_;
};

}  // namespace worldhold::players
