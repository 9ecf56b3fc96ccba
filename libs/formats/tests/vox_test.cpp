#include "builders.hpp"
#include "imported.hpp"
#include "worldhold/formats/site.hpp"

namespace worldhold::formats {
namespace {

using namespace build;
using Vox = WithFiles;

/// White at the corner, then one voxel along each of the file's axes.
string axes_model() { return vox_model(2, 3, 4, {0, 0, 0, 1, 1, 0, 0, 216, 0, 2, 0, 226, 0, 0, 3, 236}); }

TEST_F(Vox, KeepsItsHandAndTheDefaultPaletteAndSkipsUnknownChunks) {
  const string unknown = vox_chunk("ODD!", "content", vox_chunk("SIZE", "bad"));
  Imported scene(file("AXES.VOX", vox_file(unknown + axes_model() + unknown)), {}, VoxelPos{31, -1, -33});
  EXPECT_EQ(scene.at({31, -1, -31}), "#ffffff");
  EXPECT_EQ(scene.at({32, -1, -31}), "#ee0000");
  EXPECT_EQ(scene.at({31, -1, -33}), "#00ee00");
  EXPECT_EQ(scene.at({31, 2, -31}), "#0000ee");
  EXPECT_EQ(scene.at({31, 0, -31}), "");
  EXPECT_EQ(scene.summary.materials.size(), 5);
}

TEST_F(Vox, AppliesNestedTransformsAndLeavesOutWhatIsHidden) {
  // 17 takes (x, y, z) to (-y, x, z), and so turns the inner move of (10, 0, 0) too.
  const string graph = vox_transform(0, 1, {"_r", "17", "_t", "0 0 5"}) + vox_group(1, {2, 4, 5}) +
                       vox_transform(2, 3, {"_t", "10 0 0"}) + vox_shape(3, 0) +
                       vox_transform(4, 3, {}, 0, {"_hidden", "1"}) + vox_transform(5, 3, {}, 7) +
                       vox_chunk("LAYR", little({7}) + vox_dict({"_hidden", "1"}) + little({-1}));
  const string palette = vox_chunk("RGBA", "\xAB\xCD\xEF\xFF" + string(1020, 1));
  Imported scene(file("a.vox", vox_file(axes_model() + graph + palette)));
  EXPECT_EQ(scene.summary.census.voxels(), 4);
  EXPECT_EQ(scene.at({0, 3, -10}), "#abcdef");
  EXPECT_EQ(scene.at({-2, 3, -10}), "#010101");
  EXPECT_THAT(scene.summary.notes.left_behind, ElementsAre(Pair("hidden objects", 2)));
}

TEST_F(Vox, RefusesBadFilesByNameAndCause) {
  const auto refusal = [&](const string& chunks) { return refusal_of(file("a.vox", vox_file(axes_model() + chunks))); };
  EXPECT_THAT(refusal_of(file("text.vox", "hello")), AllOf(HasSubstr("text.vox"), HasSubstr("not a MagicaVoxel")));
  EXPECT_THAT(refusal(vox_transform(0, 0)), HasSubstr("loops"));
  EXPECT_THAT(refusal(vox_transform(0, 9)), HasSubstr("lacks node 9"));
  EXPECT_THAT(refusal(vox_shape(0, 3)), HasSubstr("lacks model 3"));
  EXPECT_THAT(refusal(vox_transform(0, 1, {"_r", "0"}) + vox_shape(1, 0)), HasSubstr("nTRN chunk is damaged"));
  EXPECT_THAT(refusal(vox_chunk("XYZI", little({0x7fffffff}))), HasSubstr("XYZI chunk is damaged"));
  string doubling;
  for (int id = 0; id < 40; ++id) doubling += vox_group(id, {id + 1, id + 1});
  EXPECT_THAT(refusal(doubling + vox_group(40, {})), HasSubstr("limit of 4 million nodes"));
  const string whole = vox_file(axes_model());
  for (std::size_t size = 4; size < whole.size(); ++size) {
    EXPECT_THAT(refusal_of(file("a.vox", whole.substr(0, size))), HasSubstr("cut short"));
  }
}

TEST_F(Vox, RefusesASmallFileThatPlacesTooMuch) {
  std::vector<std::uint8_t> voxels;
  VoxelBox{{}, {31, 31, 31}}.for_each([&](VoxelPos at) {
    for (const std::int32_t byte : {at.x, at.y, at.z, 1}) voxels.push_back(static_cast<std::uint8_t>(byte));
  });
  string scene = vox_model(32, 32, 32, voxels) + vox_shape(18, 0);
  for (int id = 0; id < 18; ++id) scene += vox_group(id, {id + 1, id + 1});
  EXPECT_THAT(refusal_of(file("a.vox", vox_file(scene))), HasSubstr("4 billion voxels"));
}

TEST_F(Vox, UnknownKindsOfFileAreRefused) {
  EXPECT_THAT(refusal_of(file("a.obj", "v 0 0 0")), HasSubstr(".litematic"));
  EXPECT_THAT(refusal_of(folder / "none.vox"), HasSubstr("No such file"));
  EXPECT_THAT(refusal_of(folder.path()), HasSubstr("holds neither"));
}

TEST(Site, StandsOnTheGroundInFrontOfTheSpawn) {
  for (const auto seed : testing::seeds(40)) {
    const Generator land = must(Generator::create({.seed = seed}));
    for (const VoxelPos size : {VoxelPos{8, 6, 8}, VoxelPos{32, 25, 32}, VoxelPos{126, 64, 124}}) {
      SCOPED_TRACE(std::to_string(seed) + " " + to_string(size));
      const VoxelPos corner = find_site(size, land, land.spawn(), {}).value_or(VoxelPos{});
      EXPECT_LT(corner.z + size.z, -3);
      EXPECT_GT(corner.z + size.z, -60);
      int touching = 0, buried = 0;
      VoxelBox{corner, corner + VoxelPos{size.x - 1, 0, size.z - 1}}.for_each([&](VoxelPos p) {
        const std::int32_t depth = land.surface_height(p.x, p.z) - p.y;
        touching += depth >= 0 ? 1 : 0;
        buried += std::clamp(depth, 0, size.y);
      });
      EXPECT_GT(touching, size.x * size.z / 10);
      EXPECT_LT(buried, size.x * size.y * size.z / 4);
    }
  }
}

TEST(Site, KeepsClearOfWhatIsStored) {
  const Generator land = must(Generator::create({.kind = TerrainKind::flat}));
  EXPECT_EQ(find_site({10, 10, 10}, land, {}, {}), (VoxelPos{-5, 0, -15}));
  std::vector<ChunkPos> taken{{-1, 0, -1}, {0, 0, -1}};
  EXPECT_LT(find_site({10, 10, 10}, land, {}, taken).value_or(VoxelPos{}).z + 9, -32);
  ChunkBox{{-1, 0, -99}, {0, 0, 0}}.for_each([&](ChunkPos pos) { taken.push_back(pos); });
  EXPECT_FALSE(find_site({10, 10, 10}, land, {}, taken));
}

}  // namespace
}  // namespace worldhold::formats
