#pragma once

#include <map>
#include "population.hpp"
#include "worldhold/sim/simulation.hpp"

namespace worldhold::sim {

/// Finds walkers' paths: itself, or where their kind allows it through three clients that have no stake in the result.
/// What all three agree on is taken, but for a random sample. The rest is searched here, which also shows who has lied.
class PathDesk {
 public:
  PathDesk(Context& context, Land& land, Crowd& crowd, Population& population)
      : context_(context), land_(land), crowd_(crowd), population_(population) {}

  /// Call it on each tick that the entity has a goal. It takes that away once it has set the path.
  void pursue(EntityId id);
  void receive(PathFound& found);
  /// Before each tick's calls of pursue().
  void begin_tick();
  const PathCounts& counts() const { return counts_; }

 private:
  static constexpr std::size_t jury_size = 3;
  using Path = std::vector<VoxelPos>;
  struct Juror {
    SessionId session{};
    AccountId account{};
    bool answered = false;
    std::optional<Path> path;
  };
  struct Job {
    Handle entity{};
    VoxelPos from, to;
    Tick asked = 0;
    std::vector<Juror> jury;
  };

  std::vector<Juror> pick_jury(EntityId id, VoxelPos to);
  /// Nothing while it has to wait.
  std::optional<Path> judge(const Job& job);
  std::optional<Path> search(VoxelPos from, VoxelPos to);
  bool lately_edited(VoxelPos around) const;

  Context& context_;
  Land& land_;
  Crowd& crowd_;
  Population& population_;
  std::uint32_t last_job_ = 0, searches_left_ = 0;
  std::map<std::uint32_t, Job> jobs_;
  HashMap<Handle, std::uint32_t> job_of_;
  HashSet<AccountId> liars_;
  PathCounts counts_;
};

}  // namespace worldhold::sim
