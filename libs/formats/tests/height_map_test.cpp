#include "builders.hpp"
#include "imported.hpp"

namespace worldhold::formats {
namespace {

using namespace build;
using HeightMap = WithFiles;

TEST_F(HeightMap, UsesAllSixteenBitsAndNoGamma) {
  const Strings rows{big(0, 2) + big(0x0140, 2), big(0x8000, 2) + big(0xffff, 2)};
  const auto path = file("a.png", png(2, 2, 16, 0, rows, png_chunk("gAMA" + big(45455, 4))));
  Imported land(path, {.height_map_voxels = 1024});
  EXPECT_EQ(land.summary.census.voxels(), 1 + 6 + 513 + 1024);
  Strings column;
  for (int y = 0; y < 7; ++y) column.push_back(land.at({1, y, 0}));
  EXPECT_THAT(column, ElementsAre("stone", "stone", "dirt", "dirt", "dirt", "grass", "air"));
  EXPECT_EQ(land.at({0, 512, 1}), "grass");
  EXPECT_EQ(Imported(path, {}, VoxelPos{5, -9, 5}).at({6, 246, 6}), "grass");
}

TEST_F(HeightMap, TakesAnyGreyImageAndOffersAPlaceToStand) {
  Imported land(file("a.png", png(40, 40, 8, 2, Strings(40, string(120, 31)))));
  EXPECT_EQ(land.summary.census.voxels(), 40 * 40 * 32);
  EXPECT_EQ(land.summary.spawn, (VoxelPos{16, 32, 16}));
}

TEST_F(HeightMap, RefusesBadImages) {
  const auto refusal = [&](const string& bytes) { return refusal_of(file("a.png", bytes)); };
  const string good = png(1, 1, 16, 0, {"ab"});
  EXPECT_THAT(refusal("GIF89a..."), HasSubstr("not a PNG"));
  EXPECT_THAT(refusal(png(2, 1, 8, 2, {"aaaabc"})), HasSubstr("pixel at 1,0 has a colour"));
  EXPECT_THAT(refusal(png(100'000, 100'000, 16, 0, {})), HasSubstr("limit"));
  EXPECT_THAT(refusal(png(20'000, 20'000, 16, 0, {})), HasSubstr("cut short"));
  EXPECT_THAT(refusal(string(good).replace(43, 1, "!")), HasSubstr("damaged"));
  for (std::size_t size = 8; size < good.size(); ++size)
    EXPECT_THAT(refusal(good.substr(0, size)), HasSubstr("cut short"));
}

}  // namespace
}  // namespace worldhold::formats
