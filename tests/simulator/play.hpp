#pragma once

#include <gtest/gtest.h>
#include "simulator.hpp"
#include "worldhold/server/edge_wiring.hpp"
#include "worldhold/voxel/codec.hpp"
#include "worldhold/world/import_job.hpp"

namespace worldhold::simulator {

using testing::must;

inline constexpr std::int32_t terrain_range_m = 64;

inline Settings small_world(std::uint64_t seed) {
  return {.terrain = {.seed = seed}, .entity_view_metres = 96, .terrain_view_metres = terrain_range_m};
}

/// Lays a slab of a new colour across the top of a chunk.
inline Result<void> import_slab(Simulator& sim, ChunkPos pos) {
  DenseChunk voxels;
  voxels.fill(as_generated);
  std::fill_n(voxels.rbegin(), chunk_side * chunk_side, 0);
  ChunkPatch patch{pos};
  encode_voxels(voxels, patch.voxels);
  LocalLink link(sim.world());
  ImportJob job(link);
  const std::string name = "#" + std::to_string(sim.random.between(100000, 999999));
  return job.add(patch).and_then([&] { return job.publish(std::vector{Material{name, default_traits(name)}}); });
}

inline DenseChunk chunk_on_server(World& world, ChunkPos pos) {
  const edge::ArchiveAnswer answer = server::look_up(world, {edge::ArchiveQuery::Kind::whole, pos});
  DenseChunk voxels;
  must(decode_voxels(must(parse_record(answer.record)).voxels, voxels));
  return voxels;
}

/// What the players do, and what they were told is saved. The slabs' layer is left to the imports.
class Play {
 public:
  explicit Play(Simulator& sim) : sim_(sim) {}

  void tick() {
    for (Player& player : sim_.players) {
      if (!player.connection && sim_.random.percent(5)) sim_.connect(player);
      if (sim_.random.percent(0.2)) sim_.disconnect(player);
      if (player.connection && player.client.body() != nullptr) act(player);
    }
    sim_.tick();
  }

  std::vector<protocol::Edit> saved() const {
    std::vector<protocol::Edit> edits;
    for (const Player& player : sim_.players) {
      for (const client::Event& event : player.events) {
        const auto* answer = std::get_if<client::EditAnswered>(&event);
        if (answer != nullptr && answer->refusal == Refusal::none) edits.push_back(answer->edit);
      }
    }
    return edits;
  }

  void expect_saved() {
    const std::vector<protocol::Edit> all = saved();
    EXPECT_GT(all.size(), 100);
    HashMap<ChunkPos, Chunk> chunks;
    for (const protocol::Edit& edit : all) {
      const ChunkPos pos = chunk_of(edit.pos);
      if (!chunks.contains(pos)) chunks.emplace(pos, chunk_on_server(sim_.world(), pos));
      ASSERT_EQ(chunks.at(pos).get(index_in_chunk(edit.pos)), edit.material) << to_string(edit.pos);
    }
  }

 private:
  void act(Player& player) {
    Random& random = sim_.random;
    if (random.percent(4)) {
      player.input = {.forward = static_cast<std::int8_t>(random.percent(80) ? 127 : 0),
                      .buttons = static_cast<std::uint8_t>(random.percent(30) ? random.below(8) : 0),
                      .look = {static_cast<std::uint16_t>(random.next())}};
    }
    const VoxelPos feet = voxel_of(player.client.body()->feet);
    const VoxelPos pos = feet + VoxelPos{random.between(-3, 3), random.between(-2, 3), random.between(-3, 3)};
    if (random.percent(25) && (pos.y & 31) != 31 && edited_.insert(pos).second) {
      must(player.client.edit(pos, static_cast<MaterialId>(random.below(materials::builtin_count))));
    }
    // A cluster that is in trouble may refuse it.
    if (random.percent(0.05) && !import_slab(sim_, chunk_of(feet)) && sim_.sites.size() == 1)
      ADD_FAILURE() << "an import has failed";
  }

  Simulator& sim_;
  HashSet<VoxelPos> edited_;
};

inline void expect_same_land(Simulator& sim, Player& player) {
  ASSERT_TRUE(player.client.land_complete());
  EXPECT_TRUE(player.client.world().predicted().empty());
  const VoxelPos at = voxel_of(player.client.body()->feet);
  box_around<chunk_bits>(at, terrain_range_m).for_each([&](ChunkPos pos) {
    const bool touched = player.client.world().overlays().find(pos) != nullptr || must(sim.world().read_chunk(pos));
    if (!touched || distance_squared(voxels_of(pos), at) > terrain_range_m * terrain_range_m) return;
    DenseChunk seen;
    ASSERT_TRUE(player.client.world().compose(pos, seen));
    EXPECT_TRUE(seen == chunk_on_server(sim.world(), pos)) << "chunk " << to_string(pos);
  });
}

}  // namespace worldhold::simulator
