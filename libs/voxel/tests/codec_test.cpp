#include "worldhold/voxel/codec.hpp"

#include <gmock/gmock.h>

#include <numeric>

#include "worldhold/base/random.hpp"
#include "worldhold/testing/support.hpp"

namespace worldhold {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::message_of;
using testing::must;

DenseChunk filled(MaterialId material) {
  DenseChunk voxels;
  voxels.fill(material);
  return voxels;
}

TEST(Codec, KeepsEveryDensityOfSmoothGround) {
  for (const std::uint64_t seed : testing::seeds(30)) {
    Random random(seed);
    DenseChunk voxels = filled(as_generated), back;
    const int roughness = 1 + static_cast<int>(random.below(40)), top = random.between(4, 28);
    for (int index = 0; index < chunk_volume; ++index) {
      const VoxelPos at = voxel_at({}, index);
      const int density =
          std::clamp((top - at.y) * 64 + at.x * 7 - at.z * 11 + static_cast<int>(random.below(roughness)), 0, 255);
      if (std::abs(at.y - top) < 6) voxels[index] = smooth_voxel(density < 128 ? 0 : 1 + at.x / 9, density);
      if (random.percent(0.1)) voxels[index] = static_cast<MaterialId>(random.next());
    }
    Buffer bytes;
    encode_voxels(voxels, bytes);
    must(decode_voxels(bytes, back));
    ASSERT_TRUE(back == voxels) << "SIM_SEED=" << seed;
    EXPECT_FALSE(decode_voxels(Bytes(bytes).first(bytes.size() / 2), back));
  }
}

/// Boxes, scattered voxels and repeated rows, in amounts that the seed picks, so that every form turns up.
DenseChunk scene(std::uint64_t seed) {
  Random random(seed);
  const std::uint32_t kinds = 2U << random.below(11);
  const auto material = [&] { return static_cast<MaterialId>(random.below(kinds) - 1); };
  const auto amount = [&](int bits) { return random.below(1U << random.below(bits)); };
  const auto point = [&] { return VoxelPos{random.between(0, 31), random.between(0, 31), random.between(0, 31)}; };
  DenseChunk voxels = filled(material());
  for (std::uint32_t boxes = amount(7); boxes > 0; --boxes) {
    const VoxelPos corner = point();
    const MaterialId inside = material();
    VoxelBox{corner, corner}.with(point()).for_each([&](VoxelPos p) { voxels[index_in_chunk(p)] = inside; });
  }
  for (std::uint32_t specks = amount(16); specks > 0; --specks) {
    const MaterialId speck = material();
    voxels[random.below(chunk_volume)] = speck;
  }
  for (std::uint32_t copies = amount(9); copies > 0; --copies) {
    const std::uint32_t from = random.below(1020) * chunk_side;
    std::memmove(&voxels[random.below(1020) * chunk_side], &voxels[from], 4 * chunk_side * sizeof(MaterialId));
  }
  return voxels;
}

Buffer encoded(const DenseChunk& voxels) {
  Buffer bytes;
  encode_voxels(voxels, bytes);
  return bytes;
}

DenseChunk decoded(Bytes bytes) {
  DenseChunk voxels = filled(12345);
  must(decode_voxels(bytes, voxels));
  return voxels;
}

TEST(Codec, ScenesComeBackInEveryForm) {
  std::array<int, 3> forms{};
  for (std::uint64_t seed = 1; seed <= 400; ++seed) {
    const DenseChunk voxels = scene(seed);
    const Buffer bytes = encoded(voxels);
    ASSERT_TRUE(decoded(bytes) == voxels) << "seed " << seed;
    ++forms.at(bytes[0] & 3);
  }
  EXPECT_THAT(forms, ::testing::Each(::testing::Gt(0)));
}

TEST(Codec, HoldsADifferentMaterialInEveryVoxel) {
  DenseChunk voxels;
  for (int i = 0; i < chunk_volume; ++i) voxels[i] = static_cast<MaterialId>(as_generated - i * 40503);
  EXPECT_TRUE(decoded(encoded(voxels)) == voxels);
}

TEST(Codec, NoiseGrowsLittleBeyondItsEntropy) {
  Random random(1);
  DenseChunk voxels;
  for (MaterialId& voxel : voxels) voxel = static_cast<MaterialId>(random.below(16));
  const Buffer bytes = encoded(voxels);
  EXPECT_TRUE(decoded(bytes) == voxels);
  EXPECT_LT(bytes.size(), chunk_volume * 0.575);
}

TEST(Codec, AMachineThatRepeatsCostsLittleMoreThanOneOfItsParts) {
  const auto machine = [](int layers, int rows) {
    DenseChunk voxels = filled(materials::air);
    VoxelBox{{}, {31, layers - 1, rows - 1}}.for_each([&](VoxelPos p) {
      voxels[index_in_chunk(p)] = mix_bits(hash_bits(VoxelPos{p.x, p.y % 3, p.z % 5})) % 12;
    });
    return encoded(voxels).size();
  };
  EXPECT_LT(machine(32, 32), machine(3, 5) * 3 / 2);
}

TEST(Codec, AppendsToWhatTheBufferHolds) {
  for (const std::uint64_t seed : testing::seeds(30)) {
    Buffer bytes{0xff, 0xff};
    encode_voxels(scene(seed), bytes);
    Buffer expected{0xff, 0xff};
    ByteWriter(expected).raw(encoded(scene(seed)));
    ASSERT_EQ(bytes, expected) << "seed " << seed;
  }
}

TEST(Codec, NamesTheMaterialOfAUniformChunkOnly) {
  EXPECT_EQ(uniform_material(encoded(filled(materials::air))), materials::air);
  EXPECT_EQ(uniform_material(encoded(filled(as_generated))), as_generated);
  DenseChunk voxels = filled(materials::air);
  voxels.back() = materials::stone;
  EXPECT_EQ(uniform_material(encoded(voxels)), std::nullopt);
  EXPECT_EQ(uniform_material({}), std::nullopt);
}

TEST(Codec, RenumberingEqualsEncodingTheRenumberedVoxels) {
  std::vector<MaterialId> new_ids(2048);
  for (std::size_t id = 0; id < new_ids.size(); ++id) new_ids[id] = static_cast<MaterialId>(id * 7919 % 32749);
  for (const std::uint64_t seed : testing::seeds(40)) {
    DenseChunk voxels = scene(seed);
    Buffer renumbered;
    must(renumber_materials(encoded(voxels), new_ids, renumbered));
    for (MaterialId& voxel : voxels) voxel = voxel == as_generated ? voxel : new_ids[voxel];
    ASSERT_EQ(renumbered, encoded(voxels)) << "seed " << seed;
  }
}

TEST(Codec, RenumberingRefusesAnUnnamedMaterial) {
  const std::vector<MaterialId> new_ids{5, 6};
  Buffer out;
  EXPECT_THAT(message_of(renumber_materials(encoded(filled(2)), new_ids, out)), HasSubstr("material 2"));
  EXPECT_THAT(out, ElementsAre());
}

TEST(Codec, RefusesANewerFormatOrPlane) {
  DenseChunk voxels;
  for (const std::uint8_t first : {0x20, 0x14}) {
    EXPECT_THAT(message_of(decode_voxels(Buffer{first, 1}, voxels)), HasSubstr("upgrade"));
  }
}

TEST(Codec, DamagedBytesGiveAnErrorOrSomeChunk) {
  DenseChunk voxels;
  int refused = 0;
  int tried = 0;
  for (const std::uint64_t seed : testing::seeds(60)) {
    Random random(seed);
    const Buffer whole = encoded(scene(seed));
    for (int round = 0; round < 10; ++round, ++tried) {
      Buffer bytes = whole;
      if (round % 2 == 0) {
        bytes.resize(random.below(bytes.size()));
      } else {
        bytes[random.below(bytes.size())] ^= 1 << random.below(8);
      }
      refused += decode_voxels(bytes, voxels) ? 0 : 1;
    }
  }
  // A changed palette is still a chunk; it is the store's checksum that catches that.
  EXPECT_GT(refused, tried * 2 / 3);
}

}  // namespace
}  // namespace worldhold
