#include <nlohmann/json.hpp>

#include "block_state.hpp"
#include "imported.hpp"

namespace worldhold::formats {
namespace {

void expect_truth(const nlohmann::json& truth, Imported& imported) {
  const Census census = imported.recount();
  EXPECT_EQ(census.voxels(), truth["voxels"]);
  EXPECT_EQ(imported.summary.census.voxels(), census.voxels());
  const std::vector<int> extent = truth["extent"];
  EXPECT_EQ(to_string(census.extent()), to_string(VoxelPos{extent[0], extent[1], extent[2]}));
  const std::vector<KindCount> kinds = census.kinds(imported.summary.materials);
  ASSERT_EQ(kinds.size(), truth["kinds"]);
  for (std::size_t i = 0; i < truth["top"].size(); ++i) {
    EXPECT_EQ(kinds[i].name, truth["top"][i][0]);
    EXPECT_EQ(kinds[i].voxels, truth["top"][i][1]);
  }
  for (const auto& probe : truth["probes"]) {
    const int z = probe["z"];
    const auto state = BlockState::parse(imported.at({probe["x"], probe["y"], truth["format"] == "mca" ? z : -1 - z}));
    EXPECT_EQ(state.kind, probe["name"]);
    EXPECT_EQ(state.number("data"), probe.value("data", 0));
  }
}

TEST(Samples, MatchTheirTruth) {
  std::ifstream list(testing::samples_folder() / "truth.json");
  if (!list) GTEST_SKIP() << "no samples in " << testing::samples_folder();
  const auto truths = nlohmann::json::parse(list);
  ASSERT_FALSE(truths.empty());
  for (const auto& truth : truths) {
    const std::string name = truth["file"];
    SCOPED_TRACE(name);
    Imported imported(testing::samples_folder() / name);
    expect_truth(truth, imported);
  }
}

}  // namespace
}  // namespace worldhold::formats
