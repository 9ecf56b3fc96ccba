#pragma once

#include "recorder.hpp"

namespace worldhold::sim {

inline constexpr std::size_t transaction_edits_max = 65'536;

/// What transactions work on.
struct Objects {
  Context& context;
  Land& land;
  Recorder& recorder;
};

/// The only way to change the world. Its changes are real at once, and are undone whole unless it commits.
/// After a refusal, or once an object was found missing, changes do nothing, so a handler may simply carry on.
class Transaction {
 public:
  Transaction(const Objects& objects, AvatarId actor, Cause cause)
      : objects_(objects), actor_(actor), cause_(cause), first_edit_(objects.recorder.edits().size()) {}
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  /// nullopt: the transaction has stopped.
  std::optional<MaterialId> voxel(VoxelPos pos);
  void set_voxel(VoxelPos pos, MaterialId material);
  void refuse(Refusal why);

  bool stopped() const { return refusal_ != Refusal::none; }
  /// It needs something that has been sent for, and is worth running again. refusal() is then what to say at its
  /// deadline.
  bool parked() const { return parked_; }
  Refusal refusal() const { return refusal_; }
  void commit();

 private:
  ResidentChunk* chunk_at(VoxelPos pos);
  void park(Refusal at_deadline);
  void put(ResidentChunk& chunk, VoxelIndex index, MaterialId material) const;

  const Objects& objects_;
  const AvatarId actor_;
  const Cause cause_;
  std::size_t first_edit_;
  Refusal refusal_ = Refusal::none;
  bool parked_ = false;
};

}  // namespace worldhold::sim
