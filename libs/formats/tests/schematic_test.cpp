#include "block_state.hpp"
#include "builders.hpp"
#include "imported.hpp"

namespace worldhold::formats {
namespace {

using namespace build;
using Schematic = WithFiles;

TEST_F(Schematic, ReadsLongVarintsInBothVersionsAtAnyCorner) {
  Strings names;
  while (names.size() < 300) names.push_back(numbered(names.size()));
  const string size = sponge_size(70, 3, 35);
  const Numbers indices = cycle(70L * 3 * 35, 300);
  for (const string& bytes : {gzipped(sponge2(size, names, indices)), sponge3(size, names, indices)}) {
    Imported build(file("a.SCHEM", bytes), {}, VoxelPos{-9, 30, 5});
    for (int i = 0; i < std::ssize(indices); ++i) {
      ASSERT_EQ(build.at({i % 70 - 9, i / 70 / 35 + 30, i / 70 % 35 + 5}), numbered(i % 300)) << i;
    }
  }
}

TEST_F(Schematic, ReadsACubeOf256) {
  string data(1 << 24, 0);
  data.back() = 1;
  const string cube =
      compound("", sponge_size(256, 256, 256) + sponge_palette({"air", "stone"}) + bytes("BlockData", data));
  Imported build(file("a.schem", gzipped(cube)), {}, VoxelPos{});
  EXPECT_EQ(build.at({255, 255, 255}), "minecraft:stone");
  EXPECT_EQ(build.at({0, 0, 0}), "air");
  EXPECT_EQ(build.summary.census.voxels(), 1);
}

TEST_F(Schematic, KeepsBlockEntitiesAlikeFromBothVersions) {
  const string header = sponge_pos(1, 0, 0) + text("Id", "minecraft:chest"), lock = text("Lock", "key");
  const Strings names{"minecraft:void_air", "minecraft:chest"};
  const string mobs = list("Entities", {""});
  for (const string& bytes :
       {sponge2(sponge_size(2, 1, 1), names, {0, 1}, list("BlockEntities", {header + lock}) + mobs),
        sponge3(sponge_size(2, 1, 1), names, {0, 1}, list("BlockEntities", {header + compound("Data", lock)}), mobs)}) {
    const Imported build(file("a.schem", bytes), {.quarter_turns = 1}, VoxelPos{0, 0, 31});
    EXPECT_EQ(build.datum_at({0, 0, 32}), text("id", "minecraft:chest") + lock + '\0');
    EXPECT_THAT(build.summary.notes.left_behind, ElementsAre(Pair("entities", 1)));
  }
}

TEST_F(Schematic, TurnsClockwiseWithItsBlocks) {
  const auto path =
      file("a.schem", sponge2(sponge_size(3, 1, 2), {"air", "furnace[facing=north]"}, {1, 0, 0, 0, 0, 0}));
  const std::pair<VoxelPos, string> expected[] = {
      {{0, 0, 0}, "north"}, {{1, 0, 0}, "east"}, {{2, 0, 1}, "south"}, {{0, 0, 2}, "west"}};
  for (int turns = 0; turns < 4; ++turns) {
    const VoxelPos corner{-1, 5, 31};
    EXPECT_EQ(Imported(path, {.quarter_turns = turns}, corner).at(corner + expected[turns].first),
              "minecraft:furnace[facing=" + expected[turns].second + "]");
  }
  EXPECT_EQ(turned_name("a:b[axis=x,east=true,north=false,rotation=14]", 1),
            "a:b[axis=z,east=false,rotation=2,south=true]");
  EXPECT_EQ(turned_name("a:rail[shape=north_east]", 1), "a:rail[shape=south_east]");
  EXPECT_EQ(turned_name("a:rail[shape=east_west]", 1), "a:rail[shape=north_south]");
  EXPECT_EQ(turned_name("a:rail[shape=north_south]", 3), "a:rail[shape=east_west]");
  EXPECT_EQ(turned_name("a:rail[shape=ascending_west]", 2), "a:rail[shape=ascending_east]");
}

TEST_F(Schematic, IgnoresOurOwnBlocksOnceAnotherToolHasChangedTheirStandIns) {
  const auto with_checksum = [&](int checksum) {
    const string ours =
        compound("Worldhold", int32("Checksum", checksum) + sponge_palette({"grass"}) + bytes("Data", varints({0})));
    return Imported(file("a.schem", sponge3(sponge_size(1, 1, 1), {"dirt"}, {0}, "", compound("Metadata", ours))))
        .at({});
  };
  EXPECT_EQ(with_checksum(static_cast<int>(0xd202ef8d)), "grass");
  EXPECT_EQ(with_checksum(1), "minecraft:dirt");
}

TEST_F(Schematic, RefusesBadFilesByCause) {
  const auto refusal = [&](const string& bytes) { return refusal_of(file("a.schem", bytes)); };
  const string good = gzipped(sponge2(sponge_size(2, 1, 1), {"stone"}, {0, 0}));
  EXPECT_THAT(refusal("PK\3\4"), AllOf(HasSubstr("a.schem"), HasSubstr("not a Sponge schematic")));
  EXPECT_THAT(refusal(litematic("")), HasSubstr("not a Sponge schematic"));
  EXPECT_THAT(refusal(compound("", bytes("Blocks", "\1"))), HasSubstr("MCEdit"));
  EXPECT_THAT(refusal(compound("", int32("Version", 4) + sponge_size(1, 1, 1))), HasSubstr("version 4"));
  EXPECT_THAT(refusal(sponge2(sponge_size(-1, -1, -1), {"stone"}, {0})), HasSubstr("65535 x 65535 x 65535"));
  EXPECT_THAT(refusal(sponge2(sponge_size(2, 1, 1), {"stone"}, {0, 200})), HasSubstr("not in its palette"));
  EXPECT_THAT(refusal(good + string(2 << 20, 0x50)), HasSubstr("limit of 1024 MiB"));
  for (std::size_t size = 2; size < good.size(); ++size) {
    EXPECT_THAT(refusal(good.substr(0, size)), HasSubstr("cut short"));
  }
  const auto far = must(Import::open(file("a.schem", good))).read(VoxelPos{world_limit - 1, 0, 0}, {});
  EXPECT_THAT(message_of(far), HasSubstr("edge of the world"));
}

TEST_F(Schematic, LitematicRegionsLieAtTheirPositionsWhateverTheSignOfTheirSizes) {
  const string sign = list("TileEntities", {xyz(1, 0, 0) + text("Text1", "hello")});
  const string backwards =
      litematic_region("a", xyz(0, 0, 0), xyz(-5, -2, -3), numbered_palette(5), cycle(30, 5), 3, sign);
  const string over =
      litematic_region("b", xyz(0, 0, 0), xyz(2, 1, 1), {text("Name", "air"), text("Name", "tnt")}, {0, 1}, 2);
  Imported build(file("a.litematic", gzipped(litematic(backwards + over))), {}, VoxelPos{});
  for (int i = 0; i < 30; ++i) EXPECT_EQ(build.at({i % 5, i / 15, i / 5 % 3}), numbered(i % 5));
  EXPECT_EQ(build.at({5, 1, 2}), "minecraft:tnt");
  EXPECT_EQ(build.at({5, 0, 2}), "");
  EXPECT_EQ(build.datum_at({1, 0, 0}), text("Text1", "hello") + '\0');
}

TEST_F(Schematic, RefusesBadLitematics) {
  const auto refusal = [&](const string& size, std::uint32_t index) {
    return refusal_of(
        file("a.litematic", litematic(litematic_region("a", xyz(0, 0, 0), size, numbered_palette(2), {index}, 2))));
  };
  EXPECT_THAT(refusal(xyz(1 << 25, 1 << 25, 1 << 25), 0), HasSubstr("too few blocks"));
  EXPECT_THAT(refusal(xyz(INT32_MIN, 1, 1), 0), HasSubstr("outside any world"));
  EXPECT_THAT(refusal(xyz(1, 1, 1), 3), HasSubstr("not in its palette"));
  EXPECT_THAT(refusal_of(file("a.litematic", compound("", ""))), HasSubstr("not a Litematica"));
}

}  // namespace
}  // namespace worldhold::formats
