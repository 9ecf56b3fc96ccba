#pragma once

#include <gmock/gmock.h>

#include <map>

#include "worldhold/base/hash_map.hpp"
#include "worldhold/model/lists.hpp"
#include "worldhold/sim/simulation.hpp"
#include "worldhold/testing/support.hpp"

namespace worldhold {

/// A simulation on flat land, with storage in memory whose every part a test can hold back.
class Rig {
 public:
  explicit Rig(SimulationOptions options = {}) : simulation((options.spawn = spawn, options), generator, table) {}

  void tick(int count = 1) {
    for (int i = 0; i < count; ++i) {
      serve();
      simulation.receive(inbox);
      simulation.tick(commands, frame);
      copy_to_end(outcomes, frame.outcomes);
      copy_to_end(ended, frame.ended);
      for (const auto& [session, view] : frame.inventories) inventories[value_of(session)] = view;
      for (const auto& [session, view] : frame.trades) trades[value_of(session)] = view;
      for (const auto& [session, view] : frame.containers) containers[value_of(session)] = view;
      for (const Joined& joined : frame.joined) entities[value_of(joined.session)] = joined.entity;
    }
  }

  /// Returns once the avatar stands in the world.
  void join(std::uint64_t session, std::uint64_t avatar = 0, SpawnOffset offset = {}) {
    commands.joins.push_back({SessionId{session}, {AccountId{avatar == 0 ? session : avatar}, "p", offset}});
    tick(30);
  }
  void steer(std::uint64_t session, const Input& input) {
    commands.steering.push_back({SessionId{session}, entities.at(session), ++sequence, input});
  }
  void edit(std::uint64_t session, VoxelPos pos, MaterialId material) {
    commands.edits.push_back({SessionId{session}, ++request, pos, material});
  }
  void use(std::uint64_t session, ItemAction action) {
    commands.items.push_back({SessionId{session}, ++request, std::move(action)});
  }
  const EntityState& state(std::uint64_t session) const {
    for (const EntityState& avatar : frame.avatars) {
      if (avatar.entity == entities.at(session)) return avatar;
    }
    throw std::runtime_error("not in the frame");
  }
  /// Of the outcomes since the last call.
  std::vector<Refusal> refusals() {
    std::vector<Refusal> all;
    for (const Outcome& outcome : std::exchange(outcomes, {})) all.push_back(outcome.refusal);
    return all;
  }

  const Generator generator = testing::must(Generator::create({.kind = TerrainKind::flat}));
  const VoxelPos spawn = generator.spawn();
  const MaterialTable table;
  Simulation simulation;
  Commands commands;
  Frame frame;
  Inbox inbox;
  std::vector<Outcome> outcomes;
  std::vector<Ended> ended;
  std::map<std::uint64_t, EntityId> entities;
  std::map<std::uint64_t, InventoryView> inventories;
  std::map<std::uint64_t, TradeView> trades;
  std::map<std::uint64_t, ContainerView> containers;
  std::uint32_t sequence = 0, request = 0;

  bool loading = true, committing = true, storing = true;
  std::vector<Record> records;
  HashMap<VoxelPos, MaterialId> stored_voxels;
  HashSet<ChunkPos> damaged;
  std::map<AvatarId, StoredAvatar> avatars;
  std::map<HolderId, Holder> holders;
  HashSet<HolderId> unreadable;
  std::vector<Transfer> ledger;

 private:
  void serve() {
    Outbox& outbox = simulation.outbox();
    testing::must(outbox.records.for_each([&](const Record& record) {
      records.push_back(record);
      return Result<void>();
    }));
    outbox.records.bytes.clear();
    Progress& progress = inbox.progress;
    if (committing) progress.committed = records.size();
    while (storing && progress.chunks_stored < progress.committed) store(records[progress.chunks_stored++]);
    progress.players_stored = progress.chunks_stored;
    for (const StoredAvatar& avatar : outbox.saves) avatars[avatar.id] = avatar;
    for (const AvatarRequest& wanted : outbox.avatars) {
      inbox.avatars.push_back(
          {wanted.session, avatars.emplace(wanted.avatar, StoredAvatar{wanted.avatar}).first->second});
    }
    clear_all(outbox.saves, outbox.avatars);
    if (!loading) return;
    for (const HolderId id : std::exchange(outbox.holders, {})) {
      inbox.holders.push_back({id, holders.emplace(id, Holder{id}).first->second});
      if (unreadable.contains(id)) inbox.holders.back().holder.reset();
    }
    for (const ChunkRequest& wanted : outbox.chunks) inbox.chunks.push_back(load_chunk(wanted));
    outbox.chunks.clear();
  }

  void store(const Record& record) {
    const auto keep_image = [&](HolderId id, Bytes image) { EXPECT_TRUE(read_holder_image(image, holders.at(id))); };
    EXPECT_TRUE(
        read_changes(record.items, {[&](Transfer& each) { ledger.push_back(each); }, [](Receipt&) {}, keep_image}));
    auto edit = record.edits.begin();
    for (const RecordedChunk& chunk : record.chunks) {
      for (std::uint32_t i = 0; i < chunk.edit_count; ++i, ++edit)
        stored_voxels[voxel_at(chunk.pos, edit->index)] = edit->after;
    }
  }

  LoadedChunk load_chunk(const ChunkRequest& wanted) const {
    const auto voxels = std::make_unique<DenseChunk>();
    generator.generate(wanted.pos, *voxels);
    for (const auto& [pos, material] : stored_voxels) {
      if (chunk_of(pos) == wanted.pos) (*voxels)[index_in_chunk(pos)] = material;
    }
    return {wanted,
            damaged.contains(wanted.pos),
            {},
            CollisionChunk(*voxels, table),
            wanted.with_voxels ? std::make_unique<Chunk>(*voxels) : nullptr};
  }
};

}  // namespace worldhold
