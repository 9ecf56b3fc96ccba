#include "builders.hpp"
#include "imported.hpp"

namespace worldhold::formats {
namespace {

using namespace build;
using Anvil = WithFiles;

string stone_chunk(const string& more = "") { return modern_chunk({uniform_section(0, "minecraft:stone")}, more); }

void expect_cycle(Imported& world, VoxelPos corner, std::size_t kinds) {
  for (int i = 0; i < 4096; ++i) {
    ASSERT_EQ(world.at(corner + VoxelPos{i % 16, i / 256, i / 16 % 16}), numbered(i % kinds)) << i;
  }
}

TEST_F(Anvil, ReadsBothPackingsAtEveryWidth) {
  for (const int bits : {4, 5, 6, 7, 9, 11, 12}) {
    const std::size_t kinds = (1 << (bits - 1)) + 1;
    const auto palette = numbered_palette(kinds);
    const auto old = [&](Packing packing) {
      return level_chunk(
          {int8("Y", -2) + list("Palette", palette) + longs("BlockStates", cycle(4096, kinds), bits, packing)});
    };
    Imported world(
        file("r.-1.0.mca",
             region({{0, zlib_chunk(old(Packing::tight))},
                     {1, zlib_chunk(old(Packing::padded))},
                     {32, zlib_chunk(modern_chunk({modern_section(-2, palette, cycle(4096, kinds), bits)}))}})));
    for (const VoxelPos corner : {VoxelPos{-512, -32, 0}, VoxelPos{-496, -32, 0}, VoxelPos{-512, -32, 16}}) {
      expect_cycle(world, corner, kinds);
    }
  }
}

TEST_F(Anvil, NamesNumericIdsAndOrdersProperties) {
  string blocks(4096, 0), data(2048, 0), add(2048, 0);
  blocks.replace(0, 4, "\x23\x01\x2c\xfb");
  data[0] = 0x0b;
  data[2] = 0x05;
  add[1] = 0x01;
  const string numeric = int8("Y", 1) + bytes("Blocks", blocks) + bytes("Data", data) + bytes("Add", add);
  const string stairs =
      text("Name", "minecraft:oak_stairs") + compound("Properties", text("half", "top") + text("facing", "north"));
  const string modern = modern_section(0, {stairs, text("Name", "minecraft:cave_air")}, cycle(4096, 2), 4);
  Imported world(
      file("r.0.0.mca", region({{0, zlib_chunk(level_chunk({numeric}))}, {1, zlib_chunk(modern_chunk({modern}))}})));
  EXPECT_EQ(world.at({0, 16, 0}), "minecraft:wool[data=11]");
  EXPECT_EQ(world.at({1, 16, 0}), "minecraft:stone");
  EXPECT_EQ(world.at({2, 16, 0}), "legacy:300");
  EXPECT_EQ(world.at({3, 16, 0}), "minecraft:concrete");
  EXPECT_EQ(world.at({4, 16, 0}), "air");
  EXPECT_EQ(world.at({16, 0, 0}), "minecraft:oak_stairs[facing=north,half=top]");
  EXPECT_EQ(world.at({17, 0, 0}), "air");
}

TEST_F(Anvil, AChunkClearsItsColumnUnlessItIsOnlyPlanned) {
  const string planned = modern_chunk({uniform_section(0, "minecraft:air")}, text("Status", "minecraft:biomes"));
  Imported world(file("r.0.0.mca", region({{0, zlib_chunk(stone_chunk(int32("yPos", -4)))},
                                           {1, zlib_chunk(planned)},
                                           {2, zlib_chunk(stone_chunk(text("Status", "minecraft:noise")))}})));
  EXPECT_EQ(world.at({0, 255, 0}), "air");
  EXPECT_EQ(world.at({0, -64, 0}), "air");
  EXPECT_EQ(world.at({0, -65, 0}), "");
  EXPECT_EQ(world.at({16, 0, 0}), "");
  EXPECT_EQ(world.at({32, 0, 0}), "minecraft:stone");
}

TEST_F(Anvil, ReadsEveryCompressionAndOversizedChunks) {
  const string chunk = stone_chunk();
  file("c.36.-32.mcc", deflated(chunk));
  const auto path = file("R.1.-1.MCA", region({{0, "\1" + gzipped(chunk)},
                                               {1, zlib_chunk(chunk)},
                                               {2, "\3" + chunk},
                                               {3, "\4" + lz4_stream(chunk)},
                                               {4, "\x82"}}));
  const Imported world(path);
  EXPECT_EQ(world.summary.census.voxels(), 5 * 4096);
  EXPECT_EQ(world.summary.census.box(), (VoxelBox{{512, 0, -512}, {591, 15, -497}}));
  std::filesystem::remove(folder / "c.36.-32.mcc");
  EXPECT_THAT(refusal_of(path), AllOf(HasSubstr("chunk 36,-32"), HasSubstr("c.36.-32.mcc")));
}

TEST_F(Anvil, EmptyRegionsHoldNothingAndRenamedOnesKeepTheirPlace) {
  EXPECT_EQ(Imported(file("r.0.0.mca", "")).summary.census.voxels(), 0);
  EXPECT_EQ(Imported(file("r.0.0.mca", region({})), {}, VoxelPos{1, 2, 3}).summary.census.voxels(), 0);
  const string chunk = zlib_chunk(stone_chunk(int32("xPos", -31) + int32("zPos", 64)));
  EXPECT_EQ(Imported(file("castle.mca", region({{1, chunk}}))).at({-496, 0, 1024}), "minecraft:stone");
}

TEST_F(Anvil, ASaveFolderKeepsBlockEntitiesAndCountsWhatItLeaves) {
  const string chest = text("id", "minecraft:chest") + xyz(-511, 2, 3) + text("Lock", "key");
  file("region/r.-1.0.mca", region({{0, zlib_chunk(stone_chunk(list("block_entities", {chest})))}}));
  file("region/r.0.0.mca", region({{0, zlib_chunk(level_chunk({}, list("Entities", {"", ""})))}}));
  file("region/r.0.0 copy.mca", "");
  file("entities/r.0.0.mca", region({{0, zlib_chunk(compound("", list("Entities", {""})))}}));
  file("DIM-1/region/r.0.0.mca", "");
  // Chunks then straddle the windows of several threads, and still count once.
  const Imported world(folder.path(), {}, VoxelPos{-391, 7, 121});
  EXPECT_EQ(world.summary.census.box(), (VoxelBox{{-391, 7, 121}, {-376, 22, 136}}));
  EXPECT_THAT(world.summary.notes.left_behind,
              ElementsAre(Pair("entities", 3), Pair("files not named r.X.Z.mca", 1), Pair("other dimensions", 1)));
  EXPECT_EQ(world.datum_at({-390, 9, 124}), text("id", "minecraft:chest") + text("Lock", "key") + '\0');
}

TEST_F(Anvil, ADamagedChunkIsNamedAndStopsTheImportUnlessSkipped) {
  string nested;
  for (int depth = 0; depth < 600; ++depth) nested = compound("", nested);
  string flipped = lz4_stream(stone_chunk());
  flipped[flipped.size() - 25] ^= 1;
  const auto after_stone = [](const string& section) {
    return zlib_chunk(modern_chunk({uniform_section(0, "minecraft:stone"), section}));
  };
  const std::vector<std::pair<string, string>> cases{
      {zlib_chunk(stone_chunk()).substr(0, 30), "zlib stream"},
      {"\4" + flipped, "LZ4 stream"},
      {"\x7f", "compression, number 127"},
      {"\3" + stone_chunk().substr(0, 40), "cut short"},
      {zlib_chunk(nested), "512 levels"},
      {zlib_chunk(string(65 << 20, 0)), "limit of 64 MiB"},
      {zlib_chunk(compound("", list("Entities", {}))), "no chunk of blocks"},
      {after_stone(modern_section(1, numbered_palette(3), cycle(4096, 4), 4)), "not in its palette"},
      {after_stone(modern_section(1, numbered_palette(3), cycle(4000, 3), 4)), "250 longs"},
      {after_stone(uniform_section(1, "mod:\xff")), "not text"},
      {after_stone(int8("Y", 1) + bytes("Blocks", "short")), "wrong size"}};
  for (const auto& [chunk, cause] : cases) {
    const auto path = file("r.0.0.mca", region({{0, zlib_chunk(stone_chunk())}, {33, chunk}}));
    EXPECT_THAT(refusal_of(path), AllOf(HasSubstr("chunk 1,1 of r.0.0.mca"), HasSubstr(cause), HasSubstr("--skip-")));
    const Imported rest(path, {.skip_damaged = true});
    EXPECT_EQ(rest.summary.census.voxels(), 4096);
    EXPECT_THAT(rest.summary.notes.damage, ElementsAre(HasSubstr(cause)));
  }
}

TEST_F(Anvil, ACutOrForeignFileIsRefused) {
  const string whole = region({{0, zlib_chunk(stone_chunk())}});
  for (const std::size_t size : {std::size_t{100}, std::size_t{8192}, std::size_t{8194}, whole.size() - 1}) {
    EXPECT_THAT(refusal_of(file("r.0.0.mca", whole.substr(0, size))), HasSubstr("cut short"));
  }
  EXPECT_THAT(refusal_of(file("notes.mca", string(9000, 'x'))), HasSubstr("not a Minecraft region"));
}

}  // namespace
}  // namespace worldhold::formats
