#pragma once

#include "claims.hpp"
#include "ores.hpp"
#include "population.hpp"
#include "recorder.hpp"
#include "tenure.hpp"
#include "worldhold/model/rollback.hpp"

namespace worldhold::sim {

/// Runs of like voxels.
inline constexpr std::size_t transaction_edits_max = 262'144;
inline constexpr std::int64_t fill_chunks_max = 1024;
/// Changes to entries, entities changed, and messages.
inline constexpr std::size_t transaction_effects_max = 16'384;

/// Objects as they were before the running transaction. The copies keep their memory from one to the next.
template <class Key, class Object>
class Copies {
 public:
  Object& add(Key key) {
    if (in_use_ == copies_.size()) copies_.emplace_back();
    copies_[in_use_].first = key;
    return copies_[in_use_++].second;
  }
  std::span<std::pair<Key, Object>> all() { return std::span(copies_).first(in_use_); }
  void clear() { in_use_ = 0; }

 private:
  std::vector<std::pair<Key, Object>> copies_;
  std::size_t in_use_ = 0;
};

/// What a transaction does that cannot be undone, and that therefore waits for its end.
struct Effects {
  std::vector<Said> chat;
  std::vector<Notice> notices;
  std::vector<Ended> kicks;
  std::vector<Errand> errands;
};

/// The running transaction's memory.
struct Workbench {
  std::uint64_t serial = 0;
  Copies<ResidentHolder*, Holder> holders;
  Copies<EntityId, Entity> entities;
  std::vector<Entry> entries;
  Effects effects;
  // In a cluster.
  std::vector<LockId> locks, chunks_read;
};

/// What transactions work on.
struct Objects {
  Context& context;
  Land& land;
  Vault& vault;
  Crowd& crowd;
  Population& population;
  const Trails& trails;
  Entries& entries;
  Claims& claims;
  const Ores& ores;
  Recorder& recorder;
  Workbench& bench;
  /// Committed kicks and errands, for the simulation to see to.
  Effects& due;
  Tenure& tenure;
};

struct Turned {
  VoxelPos pos;
  MaterialId before, after;
};

/// The only way to change the world. Its changes are real at once, and are undone whole unless it commits.
/// After a refusal, or once an object was found missing, changes do nothing, so a handler may simply carry on.
class Transaction {
 public:
  Transaction(const Objects& objects, AvatarId actor)
      : age(objects.context.progress.time_ms),
        objects_(objects),
        actor_(actor),
        first_edit_(objects.recorder.edits.size()),
        first_stroke_(objects.recorder.strokes.size()),
        first_item_byte_(objects.recorder.record.items.size()),
        first_transfer_(objects.recorder.transfers) {
    ++objects.bench.serial;
  }
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();  // NOLINT(bugprone-exception-escape): with no memory left for an undo, ending is right.

  // Those that return something return nothing once the transaction has stopped.

  /// Its material.
  std::optional<MaterialId> voxel(VoxelPos pos);
  /// These two refuse within a claim that the actor has no share in, and lay bare any ore beside what they open.
  void set_voxel(VoxelPos pos, MaterialId material, Cause cause);
  void fill(const VoxelBox& box, MaterialId material, Cause cause);
  /// Those voxels whose material the brush would change.
  std::vector<Turned> preview(const Brush& brush);
  /// Likewise, and does it. Refuses a brush that is unsound, or that reaches into a claim.
  std::vector<Turned> sculpt(const Brush& brush, Cause cause);
  bool may_change(const VoxelBox& box) const;
  /// Changes those voxels of the run that still hold what it expects, and returns their number.
  std::uint32_t reverse(const Reversal& run);
  /// Null once it has stopped.
  ResidentChunk* chunk_at(VoxelPos pos);

  void set_entry(const std::string& key, std::string value);
  /// An empty value ends it.
  void set_claim(const VoxelBox& box, const std::string& value);
  /// For the voxel at the site. A claim stays away if another has taken its place.
  void restore(const Remnant& remnant);
  /// Call Population::settle after changing it.
  Entity& change(EntityId id);
  /// Counts one more effect.
  Effects& effects();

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

  void refuse(Refusal why, std::string reason = {});
  /// Refuses it for a fault in the rules, or rewords that.
  void blame(std::string what);
  /// It needs something that has been sent for.
  void park(Refusal at_deadline);
  /// The game's own words, or the fault in its rules.
  const std::string& reason() const { return reason_; }
  /// Whether it has changed anything that has to be saved.
  bool has_lasting_changes() const;
  bool has_changes() const { return effect_count_ != 0 || has_lasting_changes(); }
  const Objects& objects() const { return objects_; }
  AvatarId actor() const { return actor_; }
  /// From here on it acts for that rollback, which no claim holds back.
  void act_for_rollback(std::uint64_t number) {
    actor_ = AvatarId{number};
    overrules_ = true;
  }
  /// Where it is mostly at work, if that can be told.
  std::optional<VoxelPos> place() const;
  std::uint64_t work = 0;
  Age age;
  /// The edit that its transfers are made for.
  std::optional<std::pair<VoxelPos, Deed>> site;
  /// It will change a voxel, so the chunks' locks are sent for along with their voxels.
  bool edits_land = false;

  /// In a cluster it has worked on copies. Unless this server has all that it has changed, and the chunks that it
  /// has read on the way, this parks it and sends for them. Call it before commit(); harmless to repeat.
  void secure();
  bool stopped() const { return refusal_ != Refusal::none; }
  /// It needs something that has been sent for, and is worth running again. refusal() is then what to say at its
  /// deadline.
  bool parked() const { return parked_; }
  Refusal refusal() const { return refusal_; }
  void commit();

 private:
  ResidentHolder* resident(HolderId id);
  Holder* change(Party party);
  void put(ResidentChunk& chunk, const RecordedEdit& run, MaterialId from, MaterialId to) const;
  void record(ResidentChunk& chunk, const RecordedEdit& edit);
  void fill_run(ResidentChunk& chunk, VoxelIndex first, std::uint32_t count, MaterialId material, Cause cause);
  /// Data that was set on the material `kept` stays.
  void drop_data(ResidentChunk& chunk, const VoxelBox& box, Cause cause, MaterialId kept = as_generated);
  void leave_remnant(VoxelPos place, Cause cause, Remnant remnant);
  void lay_bare(const VoxelBox& opened);
  std::vector<Turned> plan(const Brush& brush);
  void seed_ore(const std::vector<Turned>& planned);
  void uncover(VoxelPos pos, const VoxelBox& opened);
  void turn_to_ore(VoxelPos pos, MaterialId ore);
  void apply(const Turned& change, Cause cause);
  void count_effect();
  void keep_entities();

  const Objects& objects_;
  AvatarId actor_;
  const std::size_t first_edit_, first_stroke_, first_item_byte_;
  const std::uint32_t first_transfer_;
  Refusal refusal_ = Refusal::none;
  bool parked_ = false, committed_ = false, overrules_ = false;
  std::string reason_;
  std::size_t effect_count_ = 0;
  std::size_t first_joinable_ = first_edit_;  // No run of edits may cross the start or the end of a stroke.
  ResidentChunk* last_chunk_ = nullptr;
};

}  // namespace worldhold::sim
