#include <gtest/gtest.h>

#include "simulator.hpp"
#include "worldhold/voxel/codec.hpp"
#include "worldhold/world/import_job.hpp"

namespace worldhold::simulator {
namespace {

using namespace std::chrono_literals;
using testing::must;

constexpr std::int32_t terrain_range_m = 64;

Settings small_world(std::uint64_t seed) {
  return {.terrain = {.seed = seed}, .entity_view_metres = 96, .terrain_view_metres = terrain_range_m};
}

class DirectLink final : public AdminLink {
 public:
  explicit DirectLink(World& world) : world_(world) {}
  Result<std::string> call(const AdminRequest& request) override { return body_of(world_.admin(request)); }

 private:
  World& world_;
};

/// Lays a slab of a new colour across the top of a chunk.
void import_slab(Simulator& sim, ChunkPos pos) {
  DenseChunk voxels;
  voxels.fill(as_generated);
  std::fill_n(voxels.rbegin(), chunk_side * chunk_side, 0);
  ChunkPatch patch{pos};
  encode_voxels(voxels, patch.voxels);
  DirectLink link(sim.world());
  ImportJob job(link);
  must(job.add(patch));
  const std::string name = "#" + std::to_string(sim.random.between(100000, 999999));
  must(job.publish(std::vector{Material{name, default_traits(name)}}));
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
    if (random.percent(0.05)) import_slab(sim_, chunk_of(feet));
  }

  Simulator& sim_;
  HashSet<VoxelPos> edited_;
};

DenseChunk chunk_on_server(World& world, ChunkPos pos) {
  const edge::ArchiveAnswer answer = server::look_up(world, {edge::ArchiveQuery::Kind::whole, pos});
  DenseChunk voxels;
  must(decode_voxels(must(parse_record(answer.record)).voxels, voxels));
  return voxels;
}

/// Stale is allowed while the network is bad, but wrong never is.
void expect_nothing_made_up(const Simulator& sim, const Player& player) {
  player.client.entities().for_each([&](EntityId id, const client::Entity& entity) {
    const protocol::FinePos* truth = sim.was_at(id, entity.tick);
    ASSERT_NE(truth, nullptr);
    ASSERT_TRUE(protocol::same_step(*truth, entity.pose.pos, entity.step_bits));
  });
}

void expect_same_entities(const Simulator& sim, const Player& player) {
  const client::Client& client = player.client;
  const protocol::FinePos own = protocol::fine_of(client.body()->feet);
  const std::int64_t range = client.welcome()->entity_range_m * protocol::fine_per_metre;
  int shown = 0;
  client.entities().for_each([&](EntityId, const client::Entity&) { ++shown; });
  for (const EntityState& avatar : sim.avatars()) {
    const protocol::FinePos pos = protocol::fine_of(avatar.body.feet);
    if (avatar.entity == client.welcome()->entity) {
      EXPECT_EQ(*client.body(), avatar.body);
    } else if (const client::Entity* seen = client.entities().find(avatar.entity)) {
      --shown;
      const int far_bits = protocol::grid_of(protocol::Level::far).step_bits;
      EXPECT_TRUE(protocol::same_step(seen->pose.pos, pos, distance_squared(pos, own) <= range * range ? 0 : far_bits));
    } else {
      EXPECT_GT(distance_squared(pos, own), range * range) << "one in range is missing";
    }
  }
  EXPECT_EQ(shown, 0) << "ghosts remain";
}

void expect_same_land(Simulator& sim, Player& player) {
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

TEST(Simulator, OnceTheFaultsStopEveryViewIsTheServersAndNoSavedEditIsLost) {
  for (const std::uint64_t seed : testing::seeds(6)) {
    SCOPED_TRACE("replay with SIM_SEED=" + std::to_string(seed));
    Simulator sim(seed, small_world(seed));
    Random& random = sim.random;
    const std::int32_t spread = seed % 2 == 0 ? 10 : 120;
    for (int i = 0; i < 12; ++i)
      sim.add_player({random.between(-spread, spread), random.between(-spread, spread)}, i == 0);

    Play play(sim);
    for (int tick = 0; tick < 800; ++tick) {
      if (tick % 100 == 0) {
        sim.faults = {
            {random.below(4) * 10.0, random.below(10) * 1.0, random.below(300) * 1ms, random.below(200) * 1ms},
            random.below(95) * 1.0,
            random.below(95) * 1.0,
            random.below(3) * 25.0};
      }
      if (random.percent(0.25)) sim.crash();
      play.tick();
      for (const Player& player : sim.players) {
        if (player.connection) {
          ASSERT_NO_FATAL_FAILURE(expect_nothing_made_up(sim, player)) << "tick " << tick;
        }
      }
    }

    sim.faults = {};
    for (Player& player : sim.players) {
      // Hovering, since one that floats in water never comes to rest.
      player.input = {.buttons = buttons::fly};
      if (!player.connection) sim.connect(player);
    }
    sim.ticks(300);
    for (Player& player : sim.players) {
      SCOPED_TRACE(player.name);
      ASSERT_TRUE(player.connection && player.client.body() != nullptr);
      expect_same_entities(sim, player);
      expect_same_land(sim, player);
    }

    sim.crash();
    const std::vector<protocol::Edit> saved = play.saved();
    EXPECT_GT(saved.size(), 100);
    HashMap<ChunkPos, Chunk> chunks;
    for (const protocol::Edit& edit : saved) {
      const ChunkPos pos = chunk_of(edit.pos);
      if (!chunks.contains(pos)) chunks.emplace(pos, chunk_on_server(sim.world(), pos));
      ASSERT_EQ(chunks.at(pos).get(index_in_chunk(edit.pos)), edit.material) << to_string(edit.pos);
    }
  }
}

TEST(Simulator, PredictionIsExactOverASlowLink) {
  Simulator sim(1, small_world(1));
  sim.faults.link = {.loss_percent = 2, .delay = 150ms};
  Player& player = sim.add_player({});
  sim.ticks(60);
  const Position start = player.client.body()->feet;
  const std::uint32_t corrections = player.client.corrections();
  for (int tick = 0; tick < 400; ++tick) {
    player.input = {.forward = 127,
                    .buttons = static_cast<std::uint8_t>(tick % 30 == 0 ? buttons::jump : 0),
                    .look = {static_cast<std::uint16_t>(tick * 60)}};
    sim.tick();
  }
  EXPECT_GT(distance_squared(voxel_of(start), voxel_of(player.client.body()->feet)), 20 * 20);
  EXPECT_EQ(player.client.corrections(), corrections);
}

TEST(Simulator, AfterARestartAPlayerIsWhereItLeftAndFetchesNoChunkAgain) {
  Simulator sim(1, small_world(1));
  Player& player = sim.add_player({});
  sim.ticks(20);
  for (int height = 1; height < 3; ++height)
    import_slab(sim, chunk_of(voxel_of(player.client.body()->feet)) + ChunkPos{0, height, 0});
  player.input = {.forward = -127};
  sim.ticks(40);
  player.input = {};
  sim.ticks(40);
  const Position left_at = player.client.body()->feet;
  sim.disconnect(player);
  sim.ticks(40);
  sim.crash();
  EXPECT_GT(std::exchange(sim.chunks_read, 0), 0);

  sim.connect(player);
  for (int tick = 0; tick < 100 && !player.client.land_complete(); ++tick) sim.tick();
  EXPECT_TRUE(player.client.land_complete());
  EXPECT_EQ(player.client.body()->feet, left_at);
  EXPECT_EQ(sim.chunks_read, 0);
}

}  // namespace
}  // namespace worldhold::simulator
