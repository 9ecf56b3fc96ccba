#include "worldhold/terrain/generator.hpp"

#include <gmock/gmock.h>

#include <map>

#include "worldhold/base/hash_map.hpp"
#include "worldhold/testing/support.hpp"

namespace worldhold {
namespace {

using ::testing::AnyOf;
using ::testing::HasSubstr;
using testing::message_of;
using testing::must;

/// Reads a generator voxel by voxel.
class Land {
 public:
  explicit Land(const TerrainSettings& settings) : generator(must(Generator::create(settings))) {}

  MaterialId at(VoxelPos p) {
    auto& chunk = chunks_[chunk_of(p)];
    if (!chunk) generator.generate(chunk_of(p), *(chunk = std::make_unique<DenseChunk>()));
    return (*chunk)[index_in_chunk(p)];
  }
  VoxelPos above_ground(std::int32_t x, std::int32_t z) const { return {x, generator.surface_height(x, z), z}; }

  Generator generator;

 private:
  HashMap<ChunkPos, std::unique_ptr<DenseChunk>> chunks_;
};

constexpr VoxelPos up{0, 1, 0};
constexpr std::int32_t edge_chunk = world_limit / chunk_side;

std::uint64_t hash_of(const Generator& generator, const ChunkBox& box) {
  std::uint64_t hash = 0;
  DenseChunk voxels;
  box.for_each([&](ChunkPos chunk) {
    generator.generate(chunk, voxels);
    for (const MaterialId voxel : voxels) hash = (hash + voxel + 1) * 0x9e3779b97f4a7c15;
    hash = mix_bits(hash);
  });
  return hash;
}

// Saved worlds lie on top of these bits. If this test fails, the change needs a new terrain version.
TEST(Terrain, Version1KeepsItsBitsAtEveryWidth) {
  constexpr std::int32_t far = edge_chunk;
  for (const VectorWidth width : {VectorWidth::bits_128, VectorWidth::bits_256}) {
    const auto hills = [&](std::uint64_t seed) { return must(Generator::create({.version = 1, .seed = seed}, width)); };
    EXPECT_EQ(hash_of(hills(0), {{-2, -5, -16}, {1, 5, 3}}), 7424171771006506258U);
    EXPECT_EQ(hash_of(hills(UINT64_MAX), {{-3, -1, -3}, {2, 1, 2}}), 18224410325507511335U);
    EXPECT_EQ(hash_of(hills(7), {{far - 4, -2, far - 4}, {far - 1, 4, far - 1}}), 913813575726759054U);
    EXPECT_EQ(hash_of(hills(7), {{-far, -2, far - 4}, {3 - far, 4, far - 1}}), 17839541307813005249U);
    const auto varied = [&](TerrainKind kind) {
      const Generator land =
          must(Generator::create({.version = 1, .kind = kind, .seed = 1, .shape = varied_land}, width));
      std::uint64_t hash = 0;
      for (int step = -60; step < 60; ++step)
        hash += hash_of(land, {{9 * step, -2, 5 * step}, {9 * step, 6, 5 * step}});
      return hash;
    };
    EXPECT_EQ(varied(TerrainKind::hills), 1440314235823764313U);
    EXPECT_EQ(varied(TerrainKind::smooth), 11055736195676401875U);
  }
}

TEST(Terrain, VariedLandHasSeasMountainsAndClimatesAndItsDistantLevelsFollowIt) {
  const Generator land = must(Generator::create({.seed = 3, .shape = varied_land}));
  const auto cells = std::make_unique<BorderedVoxels>();
  std::map<MaterialId, int> tops;
  int highest = 0, columns = 0, astray = 0;
  ChunkBox{{-12, 0, -12}, {11, 0, 11}}.for_each([&](ChunkPos step) {
    const VoxelPos top = VoxelPos{step.x * 1500, land.surface_height(step.x * 1500, step.z * 1500), step.z * 1500} - up;
    ++tops[Land(land.settings()).at(top)];
    highest = std::max(highest, top.y);
    const VoxelPos cell{top.x >> 2, (top.y >> 2) - 2, top.z >> 2}, inside{cell.x & 31, cell.y & 31, cell.z & 31};
    land.generate(NodePos{2, chunk_of(cell)}, *cells);
    astray += (*cells)[bordered_index(inside)] == materials::air ? 1 : 0;
    ++columns;
  });
  EXPECT_NEAR(100.0 * tops[materials::water] / columns, varied_land.sea_percent, 15);
  for (const MaterialId material : {materials::grass, materials::sand, materials::snow}) EXPECT_GT(tops[material], 10);
  EXPECT_GT(highest, 150);
  EXPECT_LT(astray, columns / 50);
}

TEST(Terrain, TheSpawnIsAnOpenRunnableMeadowForEverySeed) {
  for (const std::uint64_t seed : testing::seeds(60)) {
    SCOPED_TRACE("SIM_SEED=" + std::to_string(seed));
    Land land({.seed = seed});
    const VoxelPos spawn = land.generator.spawn();
    ASSERT_EQ(land.at(spawn - up), materials::grass);
    VoxelBox{spawn + VoxelPos{-8, 0, -8}, spawn + VoxelPos{8, 0, 8}}.for_each([&](VoxelPos near) {
      const VoxelPos feet = land.above_ground(near.x, near.z);
      EXPECT_LE(std::abs(feet.y - spawn.y), 4);
      for (int y = 0; y < 20; ++y) ASSERT_EQ(land.at(feet + VoxelPos{0, y, 0}), materials::air);
    });
    int obstacles = 0;
    VoxelBox{{-50, 0, -50}, {49, 0, 49}}.for_each([&](VoxelPos column) {
      const VoxelPos feet = land.above_ground(column.x, column.z);
      ASSERT_NE(land.at(feet - up), materials::air) << "a cave opens at " << to_string(feet);
      const int step = std::max(std::abs(land.above_ground(feet.x + 1, feet.z).y - feet.y),
                                std::abs(land.above_ground(feet.x, feet.z + 1).y - feet.y));
      obstacles += step > 1 || land.at(feet + up) != materials::air || land.at(feet - up) == materials::water;
    });
    EXPECT_LT(obstacles, 300);
  }
}

TEST(Terrain, SurfaceHeightAndUniformAgreeWithTheVoxels) {
  for (const std::uint64_t seed : testing::seeds(40)) {
    SCOPED_TRACE("SIM_SEED=" + std::to_string(seed));
    Random random(seed);
    Land land({.seed = seed});
    const std::int32_t reach = seed % 2 == 0 ? 30 : edge_chunk - 1;
    const ChunkPos column{random.between(-reach, reach), 0, random.between(-reach, reach)};
    int top = INT32_MIN;
    VoxelBox{origin_of(column), origin_of(column) + VoxelPos{31, 0, 31}}.for_each([&](VoxelPos p) {
      const VoxelPos feet = land.above_ground(p.x, p.z);
      top = std::max(top, feet.y);
      ASSERT_THAT(land.at(feet), AnyOf(materials::air, materials::wood, materials::leaves, materials::cobble));
      ASSERT_NE(land.at(feet - up), materials::wood);
      ASSERT_NE(land.at(feet - up), materials::dirt);
      if (land.generator.uniform(chunk_of(feet + VoxelPos{0, 12, 0}))) {
        ASSERT_EQ(land.at(feet), materials::air) << "the sky cuts a tree short";
      }
    });
    DenseChunk voxels;
    for (ChunkPos chunk = column - ChunkPos{0, 6, 0}; chunk.y < 9; ++chunk.y) {
      const auto material = land.generator.uniform(chunk);
      EXPECT_TRUE(material || (chunk.y >= -4 && origin_of(chunk).y < top + 48));
      land.generator.generate(chunk, voxels);
      EXPECT_TRUE(!material || std::count(voxels.begin(), voxels.end(), *material) == chunk_volume);
    }
  }
}

TEST(Terrain, HillsHaveEveryFeatureAtTheOriginAndAtTheEdge) {
  for (const std::int32_t centre : {0, world_limit - 2048}) {
    Land land({.seed = 3});
    std::map<MaterialId, int> surface;
    int caves = 0;
    for (int i = 0; i < 900; ++i) {
      const VoxelPos feet = land.above_ground(centre + (i % 30 - 15) * 128, centre + (i / 30 - 15) * 128);
      ++surface[land.at(feet - up)];
      surface[materials::leaves] += land.at(feet + VoxelPos{0, 6, 0}) == materials::leaves;
      caves += land.at({feet.x, -60, feet.z}) == materials::air;
    }
    for (const MaterialId material :
         {materials::sand, materials::water, materials::stone, materials::snow, materials::leaves}) {
      EXPECT_GT(surface[material], 3) << "material " << material << " around " << centre;
    }
    EXPECT_GT(surface[materials::grass], 400);
    EXPECT_LT(surface[materials::air], 18);
    EXPECT_THAT(caves, ::testing::AllOf(::testing::Gt(9), ::testing::Lt(90)));
  }
}

TEST(Terrain, LakesDoNotLeakIntoCaves) {
  int water = 0;
  for (const std::uint64_t seed : testing::seeds(4)) {
    Land land({.seed = seed});
    VoxelBox{{-90, -12, -170}, {90, -1, -50}}.for_each([&](VoxelPos p) {
      if (land.at(p) != materials::water) return;
      ++water;
      for (const VoxelPos side : {VoxelPos{1, 0, 0}, {-1, 0, 0}, {0, 0, 1}, {0, 0, -1}, {0, -1, 0}}) {
        ASSERT_NE(land.at(p + side), materials::air) << "seed " << seed << " at " << to_string(p);
      }
    });
  }
  EXPECT_GT(water, 5000);
}

TEST(Terrain, FlatIsGrassOverDirtOverStone) {
  Land land({.kind = TerrainKind::flat});
  EXPECT_EQ(land.generator.spawn(), VoxelPos{});
  const std::map<int, MaterialId> layers{{500, materials::air},  {0, materials::air},   {-1, materials::grass},
                                         {-2, materials::dirt},  {-4, materials::dirt}, {-5, materials::stone},
                                         {-33, materials::stone}};
  for (const auto& [y, material] : layers) EXPECT_EQ(land.at({-77, y, world_limit - 1}), material) << y;
  EXPECT_EQ(land.generator.uniform({3, 0, 3}), materials::air);
  EXPECT_EQ(land.generator.uniform({3, -1, 3}), std::nullopt);
  EXPECT_EQ(land.generator.uniform({3, -2, 3}), materials::stone);
}

TEST(Terrain, EmptyIsAllAir) {
  Land land({.kind = TerrainKind::empty});
  EXPECT_EQ(land.generator.spawn(), VoxelPos{});
  EXPECT_EQ(land.at({0, -1000, 0}), materials::air);
  EXPECT_EQ(land.generator.uniform({0, -1, 0}), materials::air);
}

TEST(Terrain, RefusesSettingsThatItLacks) {
  EXPECT_THAT(message_of(Generator::create({.version = terrain_version_newest + 1})), HasSubstr("upgrade"));
  EXPECT_THAT(message_of(Generator::create({.version = 0})), HasSubstr("version 0"));
  EXPECT_THAT(message_of(Generator::create({.kind = static_cast<TerrainKind>(9)})), HasSubstr("upgrade"));
  EXPECT_THAT(message_of(parse_terrain_kind("moon")), HasSubstr("'moon': choose hills, smooth, flat or empty"));
  for (const TerrainKind kind : {TerrainKind::hills, TerrainKind::flat, TerrainKind::empty}) {
    EXPECT_EQ(must(parse_terrain_kind(name_of(kind))), kind);
  }
}

}  // namespace
}  // namespace worldhold
