// Prints the voxels that a CPU second generates, in the chunks of a new world that hold surface or caves.
#include <algorithm>
#include <vector>

#include "rows.hpp"
#include "worldhold/terrain/generator.hpp"

int main() {
  using namespace worldhold;
  const Generator land = *Generator::create({.seed = 1, .shape = varied_land});
  DenseChunk voxels;
  std::vector<ChunkPos> mixed;
  ChunkBox{{-20, -6, -20}, {19, 12, 19}}.for_each([&](ChunkPos step) {
    const ChunkPos pos{step.x * 7, step.y, step.z * 7};
    land.generate(pos, voxels);
    if (std::adjacent_find(voxels.begin(), voxels.end(), std::not_equal_to()) != voxels.end()) mixed.push_back(pos);
  });
  std::array<double, 5> rates{};
  for (double& rate : rates) {
    const bench::Stopwatch watch(CLOCK_PROCESS_CPUTIME_ID);
    for (const ChunkPos pos : mixed) land.generate(pos, voxels);
    rate = static_cast<double>(mixed.size()) * chunk_volume / watch.seconds();
  }
  std::sort(rates.begin(), rates.end());
  fmt::print("{:.0f}\n", rates[rates.size() / 2]);
}
