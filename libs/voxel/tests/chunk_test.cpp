#include "worldhold/voxel/chunk.hpp"

#include <gmock/gmock.h>

#include <set>

#include "worldhold/base/random.hpp"
#include "worldhold/testing/support.hpp"
#include "worldhold/voxel/chunk_record.hpp"
#include "worldhold/voxel/refusal.hpp"

namespace worldhold {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::message_of;
using testing::must;

TEST(Coords, EveryVoxelHasOnePlaceInItsChunk) {
  constexpr std::int32_t last = world_limit / chunk_side - 1;
  for (const ChunkPos chunk : {ChunkPos{}, {-1, -1, -1}, {last, -last - 1, 7}}) {
    int index = 0;
    voxels_of(chunk).for_each([&](VoxelPos p) {
      ASSERT_TRUE(in_world(p) && chunk_of(p) == chunk);
      ASSERT_EQ(index_in_chunk(p), index);
      ASSERT_EQ(voxel_at(chunk, index++), p);
    });
    EXPECT_EQ(index, chunk_volume);
  }
  EXPECT_EQ(index_in_chunk({1, 2, 3}), 1 + 3 * 32 + 2 * 1024);
  EXPECT_FALSE(in_world(VoxelPos{0, world_limit, 0}));
  EXPECT_FALSE(in_world(ChunkPos{0, 0, -last - 2}));
}

TEST(Coords, BoxesHoldBothCorners) {
  const VoxelBox box{{-1, 0, 31}, {32, 0, 32}};
  EXPECT_EQ(chunks_of(box), (ChunkBox{{-1, 0, 0}, {1, 0, 1}}));
  EXPECT_TRUE(box.contains(box.min) && box.contains(box.max));
  EXPECT_FALSE(box.overlaps({{33, 0, 0}, {40, 9, 99}}));
  EXPECT_EQ(box.with({0, -5, 40}), (VoxelBox{{-1, -5, 31}, {32, 0, 40}}));
  EXPECT_EQ(chunks_of(sector_of({-1, 4, 3})), (ChunkBox{{-4, 4, 0}, {-1, 7, 3}}));
  EXPECT_EQ(to_string(box.min), "-1,0,31");
}

TEST(Chunk, AgreesWithAPlainArrayAtEveryWidth) {
  for (const std::uint32_t kinds : {1, 2, 3, 5, 16, 17, 256, 257, 5000}) {
    SCOPED_TRACE(kinds);
    Random random(kinds);
    DenseChunk plain;
    plain.fill(as_generated);
    Chunk chunk;
    for (int edit = 0; edit < 4000; ++edit) {
      // A few places are written over and over, so that entries fall out of use.
      const auto index = static_cast<VoxelIndex>(edit % 2 == 0 ? random.below(chunk_volume) : random.below(4));
      chunk.set(index, plain[index] = static_cast<MaterialId>(random.below(kinds) - 1));
    }
    for (const Chunk& packed : {chunk, Chunk(plain)}) {
      DenseChunk unpacked;
      packed.unpack(unpacked);
      EXPECT_TRUE(unpacked == plain);
      for (int index = 0; index < chunk_volume; ++index) ASSERT_EQ(packed.get(index), plain[index]);
      EXPECT_EQ(packed.uniform(), kinds == 1 ? std::optional(as_generated) : std::nullopt);
    }
  }
}

TEST(Chunk, AnOverlayChangesOnlyTouchedVoxels) {
  DenseChunk land;
  land.fill(materials::stone);
  DenseChunk overlay;
  overlay.fill(as_generated);
  DenseChunk expected = land;
  expected.front() = overlay.front() = materials::air;
  expected.back() = overlay.back() = materials::glass;
  apply_overlay(land, overlay);
  EXPECT_TRUE(land == expected);
}

const Buffer saved_record{1, 0x04, 0x03, 0x02, 0x01, 0xac, 0x02, 7, 2, 0xda, 0x7a, 0x10, 0x02};

TEST(ChunkRecord, KeepsItsEncoding) {
  const ChunkRecord record = must(parse_record(saved_record));
  EXPECT_EQ(record.version, (ChunkVersion{.run = 0x01020304, .count = 300}));
  EXPECT_EQ(record.generation, 7U);
  EXPECT_EQ(Buffer(record.data.begin(), record.data.end()), (Buffer{0xda, 0x7a}));
  EXPECT_EQ(Buffer(record.voxels.begin(), record.voxels.end()), (Buffer{0x10, 0x02}));
  Buffer bytes;
  encode_record(record, bytes);
  EXPECT_EQ(bytes, saved_record);
}

TEST(ChunkRecord, RefusesACutOrNewerRecord) {
  for (std::size_t size = 0; size <= saved_record.size() - 2; ++size) {
    EXPECT_THAT(message_of(parse_record(Bytes(saved_record).first(size))), HasSubstr("damaged"));
  }
  EXPECT_THAT(message_of(parse_record(Buffer{2})), HasSubstr("format 2"));
}

TEST(Materials, TheBuiltInIdsNeverChange) {
  const MaterialTable table;
  std::vector<std::string> names;
  for (const Material& material : table.all()) names.push_back(material.name);
  EXPECT_THAT(names, ElementsAre("air", "stone", "dirt", "grass", "sand", "water", "wood", "leaves", "gravel", "snow",
                                 "planks", "brick", "glass", "cobble", "clay", "lamp"));
  EXPECT_EQ(table.find("lamp"), materials::lamp);
  EXPECT_TRUE(table.traits(materials::water).liquid && !table.traits(materials::air).solid);
  EXPECT_TRUE(table.traits(9999).solid);
}

TEST(Materials, ANameKeepsItsIdAndTraits) {
  MaterialTable table;
  const MaterialId id = must(table.add({"ruby", {.rgb = 0xff0000}}));
  EXPECT_EQ(id, materials::builtin_count);
  EXPECT_EQ(must(table.add({"ruby", {.rgb = 0x00ff00}})), id);
  EXPECT_EQ(table[id].traits.rgb, 0xff0000U);
  EXPECT_EQ(table.find("Ruby"), std::nullopt);
}

TEST(Materials, RefusesBadNamesAndThe65536th) {
  MaterialTable table;
  for (const std::string& name : {std::string(), std::string("a\nb"), std::string(513, 'a')}) {
    EXPECT_THAT(message_of(table.add({name})), HasSubstr("1 to 512 bytes"));
  }
  while (table.size() < 65535) must(table.add({std::to_string(table.size())}));
  EXPECT_THAT(message_of(table.add({"one more"})), HasSubstr("'one more': a world holds at most 65,535"));
  EXPECT_EQ(must(table.add({"stone"})), materials::stone);
}

TEST(Materials, TakeAColourFromTheirName) {
  EXPECT_EQ(default_traits("#Ff9900").rgb, 0xff9900U);
  for (const char* name : {"#ff990", "#ff99000", "#ff99zz", "#-f9900", "0ff9900"}) {
    EXPECT_EQ(colour_in_name(name), std::nullopt) << name;
  }
  EXPECT_EQ(default_traits("glass"), MaterialTable().traits(materials::glass));
  EXPECT_EQ(default_traits("mod:stairs[facing=north]"), default_traits("mod:stairs"));
  EXPECT_NE(default_traits("mod:stairs"), default_traits("mod:slab"));
}

TEST(Refusals, EachHasItsOwnSentence) {
  std::set<std::string_view> sentences{describe(static_cast<Refusal>(255))};
  for (int number = 0; number <= static_cast<int>(Refusal::too_large); ++number) {
    EXPECT_TRUE(sentences.insert(describe(static_cast<Refusal>(number))).second) << number;
  }
}

}  // namespace
}  // namespace worldhold
