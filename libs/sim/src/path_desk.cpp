#include "path_desk.hpp"
#include "worldhold/motion/path.hpp"

namespace worldhold::sim {
namespace {

constexpr std::uint32_t searches_a_tick_max = 16;
constexpr double audited_percent = 10;
constexpr std::uint32_t job_seconds = 1;
/// An honest client may lack edits that are this new.
constexpr std::uint32_t fresh_edit_seconds = 5;
/// Whoever stands this near to a goal may be what is hunted.
constexpr std::int64_t stake_metres = 8;

}  // namespace

void PathDesk::begin_tick() {
  searches_left_ = searches_a_tick_max;
  // Those whose entity has gone, or has lost interest.
  while (!jobs_.empty() && context_.tick - jobs_.begin()->second.asked > context_.ticks_in(10 * job_seconds)) {
    const auto& [number, job] = *jobs_.begin();
    if (const std::uint32_t* latest = find_in(job_of_, job.entity); latest != nullptr && *latest == number)
      job_of_.erase(job.entity);
    jobs_.erase(jobs_.begin());
  }
}

void PathDesk::pursue(EntityId id) {
  Entity& entity = population_[id];
  const VoxelPos from = voxel_of(entity.state.body.feet), to = *entity.goal;
  std::optional<Path> path;
  if (const std::uint32_t* number = find_in(job_of_, entity.handle)) {
    const Job& job = jobs_.at(*number);
    if (path = judge(job); !path) return;
    if (job.to == to) entity.goal.reset();
    jobs_.erase(*number);
    job_of_.erase(entity.handle);
    // It has walked on along its old path meanwhile.
    if (const auto passed = std::find(path->begin(), path->end(), from); passed != path->end())
      path->erase(path->begin(), passed);
  } else if (std::vector<Juror> jury = pick_jury(id, to); !jury.empty()) {
    job_of_[entity.handle] = ++last_job_;
    for (const Juror& juror : jury) context_.news.jobs.push_back({juror.session, {last_job_, from, to}});
    jobs_[last_job_] = {entity.handle, from, to, context_.tick, std::move(jury)};
    return;
  } else {
    if (path = search(from, to); !path) return;
    entity.goal.reset();
  }
  entity.path.assign(path->rbegin(), path->rend());
  entity.input = {.look = entity.state.look};
  entity.stuck_at = 0;
}

std::optional<PathDesk::Path> PathDesk::search(VoxelPos from, VoxelPos to) {
  if (searches_left_ == 0) return std::nullopt;
  --searches_left_;
  auto path = find_path(from, to, land_);
  counts_.searched += path ? 1 : 0;
  return path;
}

std::vector<PathDesk::Juror> PathDesk::pick_jury(EntityId id, VoxelPos to) {
  const EntityKind& kind = population_.kind_of(id);
  const Position feet = population_[id].state.body.feet;
  if (!kind.client_paths || !box_around<0>(voxel_of(feet), path_reach_m).contains(to)) return {};
  // A job may tell of nothing that its clients cannot see: the land, the walker, and what stands at the goal.
  bool is_secret = !population_[id].hidden_from.empty();
  for (const ColumnIndex* index : {&population_.players, &population_.things}) {
    index->around(standing_in(to), standing_in(to), stake_metres * units_per_metre,
                  [&](EntityId each) { is_secret |= !population_[each].hidden_from.empty(); });
  }
  const SimulationOptions& options = context_.options;
  const std::int64_t radius =
      std::min<std::int64_t>({std::int64_t{options.terrain_view_metres} - 2 * path_reach_m,
                              kind.type.range_m != 0 ? kind.type.range_m : options.entity_view_metres, 64});
  if (is_secret || radius <= 0) return {};

  std::vector<EntityId> candidates;
  population_.players.around(feet, feet, radius * units_per_metre, [&](EntityId each) { candidates.push_back(each); });
  std::vector<Juror> jury;
  for (; !candidates.empty() && jury.size() < jury_size; candidates.pop_back()) {
    std::swap(candidates[context_.random.below(static_cast<std::uint32_t>(candidates.size()))], candidates.back());
    const Player& player = *crowd_.player_of(candidates.back());
    const VoxelPos at = voxel_of(crowd_.body_of(player).feet);
    const bool has_stake =
        handle_of(player.stored.id) == population_[id].owner || distance_squared(at, to) <= stake_metres * stake_metres;
    const bool sits =
        std::any_of(jury.begin(), jury.end(), [&](const Juror& juror) { return juror.account == player.account; });
    if (has_stake || sits || !crowd_.hosts(player) || liars_.contains(player.account) ||
        distance_squared(at, voxel_of(feet)) > radius * radius)
      continue;
    jury.push_back({player.session, player.account});
  }
  if (jury.size() < jury_size) jury.clear();
  return jury;
}

void PathDesk::receive(PathFound& found) {
  const auto job = jobs_.find(found.job);
  if (job == jobs_.end()) return;
  for (Juror& juror : job->second.jury) {
    if (juror.session == found.session && !std::exchange(juror.answered, true)) juror.path = std::move(found.path);
  }
}

std::optional<PathDesk::Path> PathDesk::judge(const Job& job) {
  const auto all = [&](const auto& test) { return std::all_of(job.jury.begin(), job.jury.end(), test); };
  if (!all([](const Juror& juror) { return juror.answered; }) &&
      context_.tick - job.asked < context_.ticks_in(job_seconds))
    return std::nullopt;
  // The sample is drawn only when it could be searched, or it would be drawn again on the next tick.
  if (searches_left_ == 0) return std::nullopt;
  const VoxelBox reach = box_around<0>(job.from, path_reach_m);
  const std::optional<Path>& first = job.jury.front().path;
  const bool agreed = first && all([&](const Juror& juror) { return juror.path == first; }) &&
                      std::all_of(first->begin(), first->end(), [&](VoxelPos step) { return reach.contains(step); });
  if (agreed && !context_.random.percent(audited_percent)) {
    ++counts_.taken_on_trust;
    return first;
  }
  auto truth = search(job.from, job.to);
  if (!truth || lately_edited(job.from)) return truth;
  for (const Juror& juror : job.jury) {
    if (juror.path && juror.path != truth) counts_.liars += liars_.insert(juror.account).second ? 1 : 0;
  }
  return truth;
}

bool PathDesk::lately_edited(VoxelPos around) const {
  bool edited = false;
  box_around<chunk_bits>(around, path_reach_m).for_each([&](ChunkPos chunk) {
    const Tick changed = land_.changed_at(chunk);
    edited |= changed != 0 && context_.tick - changed < context_.ticks_in(fresh_edit_seconds);
  });
  return edited;
}

}  // namespace worldhold::sim
