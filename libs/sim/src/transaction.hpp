#pragma once

#include "recorder.hpp"

namespace worldhold::sim {

inline constexpr std::size_t transaction_edits_max = 65'536;
inline constexpr std::uint32_t transaction_transfers_max = 1024;

/// Holders as they were before the running transaction. The copies keep their memory from one to the next.
struct HolderUndo {
  std::vector<std::pair<ResidentHolder*, Holder>> copies;
  std::size_t in_use = 0;
};

/// What transactions work on.
struct Objects {
  Context& context;
  Land& land;
  Vault& vault;
  Recorder& recorder;
  HolderUndo& undo;
};

/// The only way to change the world. Its changes are real at once, and are undone whole unless it commits.
/// After a refusal, or once an object was found missing, changes do nothing, so a handler may simply carry on.
class Transaction {
 public:
  Transaction(const Objects& objects, AvatarId actor)
      : objects_(objects),
        actor_(actor),
        first_edit_(objects.recorder.edits.size()),
        first_item_byte_(objects.recorder.record.items.size()),
        first_transfer_(objects.recorder.transfers) {}
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  // Those that return something return nothing once the transaction has stopped.

  std::optional<MaterialId> voxel(VoxelPos pos);
  void set_voxel(VoxelPos pos, MaterialId material);

  const Holder* holder(HolderId id);
  /// From `outside` it mints, and an item with data is then unique. To `outside` it burns.
  std::optional<EntryId> move(Party from, Party to, Item item, Cause cause);
  /// Moves all that `from` holds.
  void move_all(Party from, Party to, Cause cause);
  /// False if the key has been used: the request has taken effect before, and has nothing left to do.
  bool claim_key(AvatarId avatar, std::uint64_t key);
  /// False if the avatar has had its starting items.
  bool claim_stock(AvatarId avatar);
  void keep(const Receipt& receipt);

  void refuse(Refusal why);
  bool stopped() const { return refusal_ != Refusal::none; }
  /// It needs something that has been sent for, and is worth running again. refusal() is then what to say at its
  /// deadline.
  bool parked() const { return parked_; }
  Refusal refusal() const { return refusal_; }
  void commit();

 private:
  ResidentChunk* chunk_at(VoxelPos pos);
  ResidentHolder* resident(HolderId id);
  Holder* change(Party party);
  void park(Refusal at_deadline);
  void put(ResidentChunk& chunk, VoxelIndex index, MaterialId material) const;

  const Objects& objects_;
  const AvatarId actor_;
  const std::size_t first_edit_, first_item_byte_;
  const std::uint32_t first_transfer_;
  Refusal refusal_ = Refusal::none;
  bool parked_ = false, committed_ = false;
};

}  // namespace worldhold::sim
