// cluster_bench WORLD: joins the world's cluster as a server, and prints how many edits a second it saves.
#include <thread>

#include "rows.hpp"
#include "worldhold/base/random.hpp"
#include "worldhold/testing/support.hpp"
#include "worldhold/world/world.hpp"

namespace worldhold::bench {
namespace {

using testing::must;

constexpr std::uint32_t builder_count = 1000, edits_a_tick = 50'000;
constexpr double seconds = 8;

/// Players who edit at random within their reach, through the commands that an edge would give.
class Builders {
 public:
  explicit Builders(const std::string& folder)
      : world_(must(World::open(folder, {.cluster = {.url = "http://127.0.0.1:1"}}))) {
    for (std::uint32_t index = 0; index < builder_count; ++index) {
      const SpawnOffset plot{static_cast<std::int32_t>(index % 32 * 16), static_cast<std::int32_t>(index / 32 * 16)};
      commands_.joins.push_back(
          {session_at(world_->node(), index, 1),
           must(world_->sign_in_guest(fmt::format("b{}", index), "a secret of some length", plot))});
      if (index % 20 == 0) tick();
    }
    while (world_->status().avatars < builder_count) tick();
  }

  /// Until they are saved, and also in the checkpoints.
  double edits_a_second() {
    // The chunks and their locks are fetched first.
    for (int warm = 0; warm < 40; ++warm) build(builder_count);
    settle();
    const std::uint64_t before = answered_;
    const Stopwatch watch;
    while (watch.seconds() < seconds) build(edits_a_tick);
    settle();
    must(body_of(world_->admin({"GET", "/admin/audit"})));
    const double rate = static_cast<double>(answered_ - before) / watch.seconds();
    must(world_->close());
    return rate;
  }

 private:
  void build(std::uint32_t edits) {
    for (std::uint32_t i = 0; i < edits; ++i) {
      const std::uint32_t index = asked_ % builder_count;
      const VoxelPos pos{static_cast<std::int32_t>(index % 32 * 16) + random_.between(-3, 3), random_.between(3, 6),
                         static_cast<std::int32_t>(index / 32 * 16) + random_.between(-3, 3)};
      commands_.edits.push_back(
          {session_at(world_->node(), index, 1), ++asked_, world_->spawn() + pos,
           static_cast<MaterialId>(materials::planks + random_.below(materials::builtin_count - materials::planks))});
    }
    tick();
  }

  void settle() {
    while (answered_ < asked_) tick();
  }

  void tick() {
    std::this_thread::sleep_until(due_);
    due_ = std::chrono::steady_clock::now() + std::chrono::milliseconds(50);
    world_->tick(commands_, frame_);
    for (const Outcome& outcome : frame_.outcomes) {
      if (outcome.refusal != Refusal::none) throw std::runtime_error(std::string(describe(outcome.refusal)));
    }
    answered_ += frame_.outcomes.size();
  }

  std::unique_ptr<World> world_;
  Commands commands_;
  Frame frame_;
  Random random_{1};
  Instant due_;
  std::uint32_t asked_ = 0;
  std::uint64_t answered_ = 0;
};

}  // namespace
}  // namespace worldhold::bench

int main(int /*argc*/, char** argv) try {
  fmt::print("{:.0f}\n", worldhold::bench::Builders(argv[1]).edits_a_second());
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
