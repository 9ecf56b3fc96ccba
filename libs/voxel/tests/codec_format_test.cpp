// Saved bytes: a round trip cannot notice that the format has changed, and stored worlds would.
#include <gtest/gtest.h>

#include "worldhold/base/random.hpp"
#include "worldhold/testing/support.hpp"
#include "worldhold/voxel/codec.hpp"

namespace worldhold {
namespace {

template <class MaterialAt>
DenseChunk drawn(MaterialAt material_at) {
  DenseChunk voxels;
  voxels_of(ChunkPos{}).for_each([&](VoxelPos p) { voxels[index_in_chunk(p)] = material_at(p); });
  return voxels;
}

void expect_saved_as(const DenseChunk& voxels, std::string_view hex) {
  Buffer saved;
  for (std::size_t i = 0; i < hex.size(); i += 2)
    saved.push_back(std::stoi(std::string(hex.substr(i, 2)), nullptr, 16));
  DenseChunk read;
  EXPECT_TRUE(decode_voxels(saved, read) && read == voxels) << "saved chunks no longer decode";
  Buffer written;
  encode_voxels(voxels, written);
  EXPECT_EQ(written, saved) << "the encoder's choices have changed";
}

TEST(CodecFormat, Uniform) {
  expect_saved_as(drawn([](VoxelPos) { return as_generated; }), "1001");
  expect_saved_as(drawn([](VoxelPos) { return 300; }), "10d804");
}

TEST(CodecFormat, Sparse) {
  DenseChunk voxels = drawn([](VoxelPos) { return as_generated; });
  voxels[5] = materials::air;
  voxels[1024] = voxels[1025] = voxels[1026] = materials::brick;
  expect_saved_as(voxels, "1101010216000601fb070800");
}

/// Sloping ground with specks of ore, under a machine that repeats along y and z: every part of the model has work.
TEST(CodecFormat, Modelled) {
  const DenseChunk voxels = drawn([](VoxelPos p) -> MaterialId {
    const auto roll = [](VoxelPos place, int sides) { return static_cast<int>(mix_bits(hash_bits(place)) % sides); };
    const int depth = 4 + (p.x + p.z) / 12 - p.y;
    if (depth > 1) return roll(p, 150) == 0 ? 40 + roll(p + p, 4) : int{materials::stone};
    if (depth == 1) return materials::grass;
    if (p.y < 12 || p.y >= 24 || p.x < 4 || p.x >= 20) return as_generated;
    return 1000 + roll({p.x, p.y % 2, p.z % 3}, 70);
  });
  expect_saved_as(voxels,
                  "1238504d5201044f07da0f420d1a1b162a1d5934034a352e6d5e14055568352029042e6342492236430f261f58473c202112"
                  "6b7a5d382a350b15060e2a00c762aa6e98ca57f7433d7437339e6ae2096035fb0ae727eee8f513a7750a85e6e8fe9859a6cc"
                  "6f6f9541c28b124bd89fbcf586e7fd8d9e141b728a1f8bbdf50ef99aee2822f4dab82a2c2d6bc2d24fe3eb1c9ba7b87268d5"
                  "c72eaf04b6fc14e2735f5f7dc543c2270e0bbe3d3818e64b32b2358609f541a9be97290bf89199913dc0738dc9509512372e"
                  "f2f3ab32b4769ee119a24094c4019a6069e4c2677cdb73ab0a9da093dfdc37db8be0ab5276d536f486756560339264d26c6e"
                  "26");
}

}  // namespace
}  // namespace worldhold
