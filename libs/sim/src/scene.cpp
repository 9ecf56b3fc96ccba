#include "worldhold/sim/scene.hpp"
#include <numbers>
#include "hits.hpp"
#include "scene_checks.hpp"

namespace worldhold {
namespace {

using sim::require;

constexpr double radians_per_step = std::numbers::pi / 32768;
constexpr double cast_metres_max = 256, rewind_seconds_max = 0.5;
constexpr std::size_t voxel_datum_bytes_max = 16 << 10, claim_friends_max = 64;

std::optional<Hit> shoot(sim::Transaction& transaction, sim::Shot shot) {
  const double length = std::hypot(shot.direction.x, shot.direction.y, shot.direction.z);
  if (!require(transaction, std::isnormal(length), "expected a direction that has a length") ||
      !require(transaction, shot.metres >= 0 && shot.metres <= cast_metres_max, "expected a reach from 0 to 256 m") ||
      !sim::require_inside(transaction, shot.from)) {
    return std::nullopt;
  }
  shot.direction = {shot.direction.x / length, shot.direction.y / length, shot.direction.z / length};
  transaction.work += 100 + static_cast<std::uint64_t>(4 * shot.metres);
  const sim::Objects& objects = transaction.objects();
  bool missing = false;
  const auto hit = first_hit(shot, objects.land, objects.population, objects.trails, missing);
  if (missing) transaction.park(Refusal::timed_out);
  return missing ? std::nullopt : hit;
}

}  // namespace

Vector direction_of(Look look) {
  const double yaw = look.yaw * radians_per_step, pitch = look.pitch * radians_per_step;
  return {-std::sin(yaw) * std::cos(pitch), std::sin(pitch), -std::cos(yaw) * std::cos(pitch)};
}

Look look_along(Vector direction) {
  const auto steps = [](double radians) { return std::lround(radians / radians_per_step); };
  return {static_cast<std::uint16_t>(steps(std::atan2(-direction.x, -direction.z))),
          static_cast<std::int16_t>(
              direction.y == 0 ? 0 : steps(std::atan2(direction.y, std::hypot(direction.x, direction.z))))};
}

bool Scene::stopped() const { return transaction_.stopped(); }
bool Scene::parked() const { return transaction_.parked(); }
std::string Scene::reason() const {
  return transaction_.reason().empty() ? std::string(describe(transaction_.refusal())) : transaction_.reason();
}
void Scene::refuse(std::string reason) { transaction_.refuse(Refusal::by_rules, std::move(reason)); }
void Scene::fail(std::string what) { transaction_.blame(std::move(what)); }
bool Scene::failed() const { return transaction_.refusal() == Refusal::rules_failed; }
bool Scene::has_changes() const { return transaction_.has_changes(); }
Handle Scene::actor() const { return handle_of(transaction_.actor()); }
void Scene::charge(std::uint64_t work) { transaction_.work += work; }
std::uint64_t Scene::work() const { return transaction_.work; }
std::int64_t Scene::time_ms() const { return transaction_.objects().context.progress.time_ms; }
std::uint64_t Scene::random() { return transaction_.objects().context.random.next(); }
void Scene::log(std::string line) { transaction_.objects().context.log(std::move(line)); }

const MaterialTable& Scene::materials() const { return transaction_.objects().context.materials; }
std::optional<MaterialId> Scene::voxel(VoxelPos pos) { return transaction_.voxel(pos); }
void Scene::set_voxel(VoxelPos pos, MaterialId material) { transaction_.set_voxel(pos, material, Cause::rules); }

void Scene::fill(const VoxelBox& box, MaterialId material) {
  transaction_.fill(VoxelBox{box.min, box.min}.with(box.max), material, Cause::rules);
}

std::size_t Scene::sculpt(const Brush& brush) {
  const Refusal refusal =
      check_brush(brush, transaction_.objects().context.options.motion.smooth ? brush_metres_max : 0, materials());
  if (refusal != Refusal::none && !stopped()) fail(std::string(describe(refusal)));
  return transaction_.sculpt(brush, Cause::rules).size();
}

// Data is kept with its voxel's material, so that it also ends with a voxel that an import replaces.
std::string Scene::data_at(VoxelPos pos) {
  const std::optional<MaterialId> material = voxel(pos);
  const std::string_view kept =
      transaction_.objects().entries.get(sim::voxel_data_key(chunk_of(pos), index_in_chunk(pos)));
  return kept.size() > 2 && load<MaterialId>(bytes_of(kept).data()) == material ? std::string(kept.substr(2)) : "";
}

void Scene::set_data_at(VoxelPos pos, std::string data) {
  const std::optional<MaterialId> material = voxel(pos);
  if (!require(transaction_, data.size() <= voxel_datum_bytes_max, "a voxel carries at most 16 KB")) return;
  if (!may_edit(pos)) return transaction_.refuse(Refusal::claimed);
  transaction_.chunk_at(pos)->carries_data = true;
  if (!data.empty()) data.insert(0, {static_cast<char>(*material), static_cast<char>(*material >> 8)});
  transaction_.set_entry(sim::voxel_data_key(chunk_of(pos), index_in_chunk(pos)), std::move(data));
}

std::optional<Hit> Scene::cast(Position from, Vector direction, double metres, Handle ignoring) {
  return shoot(transaction_, {from, direction, metres, ignoring});
}

std::optional<Hit> Scene::cast_as_seen(double metres) {
  const sim::Objects& objects = transaction_.objects();
  const EntityId* player = objects.population.find(actor());
  if (!require(transaction_, acted_ != nullptr && player != nullptr,
               "only an action or a command has a player who aims"))
    return std::nullopt;
  const Tick now = objects.context.tick;
  const Tick oldest = now - std::min(now - 1, objects.context.ticks_for(rewind_seconds_max));
  const Position eye = objects.population.state(*player).body.feet + Position{0, eye_height, 0};
  return shoot(transaction_, {kept_in_world(eye), *gaze(), metres, actor(), std::clamp(acted_->seen, oldest, now)});
}

std::optional<Vector> Scene::gaze() const {
  return acted_ == nullptr ? std::nullopt : std::optional(direction_of(acted_->look));
}
std::uint32_t Scene::reach_metres() const { return transaction_.objects().context.options.limits.reach_metres; }

AvatarId claim_holder_in(std::string_view entry) {
  return static_cast<AvatarId>(from_bytes<Claim>(bytes_of(entry)).value_or(Claim()).owner);
}

bool Scene::claim(const Claim& claim) {
  const VoxelBox box = VoxelBox{claim.box.min, claim.box.min}.with(claim.box.max);
  if (!require(transaction_, in_world(box.min) && in_world(box.max), "expected a box inside the world") ||
      !require(transaction_, std::max(box.max.x - box.min.x, box.max.z - box.min.z) < sim::claim_side_max,
               "a claim is at most 512 m across") ||
      !require(transaction_, is_player(claim.owner) && claim.friends.size() <= claim_friends_max,
               "a claim has a player for its owner, and at most 64 friends")) {
    return false;
  }
  if (!transaction_.objects().claims.is_free_for(box, claim.owner)) return false;
  transaction_.set_claim(box, sim::to_value(Claim{box, claim.owner, claim.friends}));
  return !stopped();
}

void Scene::unclaim(VoxelPos inside) {
  const std::optional<Claim> claim = claim_at(inside);
  if (claim) transaction_.set_claim(claim->box, {});
}

std::optional<Claim> Scene::claim_at(VoxelPos pos) {
  const Claim* found = transaction_.objects().claims.find({pos, pos}, [](const Claim&) { return true; });
  return found == nullptr ? std::nullopt : std::optional(*found);
}

bool Scene::may_edit(VoxelPos pos) { return transaction_.may_change({pos, pos}); }

std::vector<Item> Scene::items(Party holder) {
  const Holder* found = require(transaction_, holder.id != outside, "expected a player or a chest")
                            ? transaction_.holder(holder.id)
                            : nullptr;
  return found == nullptr ? std::vector<Item>() : found->items;
}

void Scene::move(Party from, Party to, Item item) {
  transaction_.work += 100;
  for (const Party& party : {from, to}) {
    const std::optional<MaterialId> material = party.place ? voxel(*party.place) : std::nullopt;
    if (material && materials()[*material].name != chest_name) transaction_.refuse(Refusal::no_container);
  }
  transaction_.move(from, to, std::move(item), Cause::rules);
}

}  // namespace worldhold
