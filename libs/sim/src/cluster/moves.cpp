#include "moves.hpp"
#include <bit>

namespace worldhold::sim {

namespace {

constexpr std::uint32_t refresh_seconds = 2;
/// What has gone further than this since everyone was told, as by a teleport, is told at once.
constexpr std::int64_t jump_metres = 32;

/// Coordinates have 36 bits, of which `high` holds the top 4 of each, and then the flags.
struct Move {
  EntityId entity;
  std::uint32_t input_sequence;
  std::array<std::uint32_t, 3> low;
  std::uint16_t high;
  Velocity velocity;
  Look look;
};
static_assert(sizeof(Move) == 32 && std::has_unique_object_representations_v<Move>);

Move pack(const EntityState& state) {
  const Body& body = state.body;
  Move move{state.entity, state.input_sequence, {}, 0, body.velocity, state.look};
  unsigned high = (body.on_ground ? 1 << 12 : 0) | (body.carried ? 1 << 13 : 0);
  const std::array axes{body.feet.x, body.feet.y, body.feet.z};
  for (int axis = 0; axis < 3; ++axis) {
    move.low[axis] = static_cast<std::uint32_t>(axes[axis]);
    high |= (axes[axis] >> 32 & 15) << 4 * axis;
  }
  move.high = static_cast<std::uint16_t>(high);
  return move;
}

EntityState unpack(const Move& move) {
  const auto along = [&](int axis) {
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(move.high >> 4 * axis) << 60 |
                                     std::uint64_t{move.low[axis]} << 28) >>
           28;
  };
  return {move.entity,
          move.input_sequence,
          {{along(0), along(1), along(2)}, move.velocity, (move.high >> 12 & 1) != 0, (move.high >> 13 & 1) != 0},
          move.look};
}

}  // namespace

// A cell is wider than a view, so all that is seen from one lies in the nine around it.
Moves::Moves(const Objects& objects, Residents& residents)
    : objects_(objects),
      residents_(residents),
      cell_bits_(std::max(8, static_cast<int>(std::bit_width(objects.context.options.entity_view_metres +
                                                             2 * static_cast<std::uint32_t>(jump_metres))))) {}

Region Moves::cell_of(const Position& feet) const {
  return {voxel_of(feet).x >> cell_bits_, voxel_of(feet).z >> cell_bits_};
}

void Moves::tell(const EntityState& state, Buffer& lasting) {
  Told& told = told_[value_of(state.entity)];
  told = {state.body.feet, state.look, told.waits};
  ByteWriter(lasting).fixed(pack(state));
}

void Moves::add(const EntityState& state, bool far_seen, Buffer& lasting) {
  Told& told = told_[value_of(state.entity)];
  const Position gap = state.body.feet - told.feet;
  if (far_seen || std::max(std::abs(gap.x), std::abs(gap.z)) > jump_metres * units_per_metre)
    return tell(state, lasting);
  ByteWriter(cells_[cell_of(state.body.feet)]).fixed(pack(state));
  if ((gap != Position{} || state.look != told.look) && !std::exchange(told.waits, true))
    waiting_.push_back({objects_.context.tick, state.entity});
}

void Moves::gather(Tidings& tidings) {
  const Context& context = objects_.context;
  Population& population = objects_.population;
  for (auto cell = cells_.begin(); cell != cells_.end();) {
    const bool is_idle = cell->second.empty();
    cell.value().clear();
    cell = is_idle ? cells_.erase(cell) : std::next(cell);
  }
  told_.resize(residents_.id_limit());
  const auto is_here = [this](EntityId id) {
    return residents_[id].handle != Handle{} && residents_[id].standing == Residents::Standing::here;
  };
  const auto is_far_seen = [&](EntityId id) {
    return population.active() &&
           population.kind_of(population.root_of(id)).type.range_m > context.options.entity_view_metres;
  };
  for (const EntityState& avatar : objects_.crowd.states()) add(avatar, is_far_seen(avatar.entity), tidings.moves);
  for (const EntityId id : population.moved) {
    if (is_here(id)) add(population[id].state, is_far_seen(id), tidings.moves);
  }
  while (!waiting_.empty() && context.tick - waiting_.front().first >= context.ticks_in(refresh_seconds)) {
    const EntityId id = waiting_.pop_front().second;
    told_[value_of(id)].waits = false;
    if (is_here(id)) tell(residents_.state(id), tidings.moves);
  }
}

std::vector<Buffer> Moves::for_peer(const HashSet<Region>& occupied) const {
  std::vector<Buffer> blocks;
  for (const auto& [cell, moves] : cells_) {
    bool is_near = false;
    for (int i = 0; i < 9 && !is_near; ++i)
      is_near = occupied.contains({cell.x + (i + 4) % 3 - 1, cell.z + (i + 4) / 3 % 3 - 1});
    for (Bytes rest = is_near ? Bytes(moves) : Bytes(); !rest.empty();) {
      if (blocks.empty() || blocks.back().size() == passing_bytes_max) blocks.emplace_back();
      const Bytes part = rest.first(std::min(rest.size(), passing_bytes_max - blocks.back().size()));
      ByteWriter(blocks.back()).raw(part);
      rest = rest.subspan(part.size());
    }
  }
  return blocks;
}

std::vector<Region> Moves::occupied() {
  const NodeId self = objects_.context.options.node;
  HashSet<Region> cells;
  for (std::uint32_t id = 0; id < residents_.id_limit(); ++id) {
    const Residents::Resident& resident = residents_[EntityId{id}];
    if (resident.handle != Handle{} && (resident.host == self || resident.edge == self))
      cells.insert(cell_of(residents_.state(EntityId{id}).body.feet));
  }
  std::vector<Region> sorted(cells.begin(), cells.end());
  std::sort(sorted.begin(), sorted.end());
  return sorted;
}

void Moves::read(Bytes block, NodeId writer, std::span<const std::optional<EntityId>> ids) {
  for (; block.size() >= sizeof(Move); block = block.subspan(sizeof(Move))) {
    const auto move = load<Move>(block.data());
    const std::optional<EntityId> id = value_of(move.entity) < ids.size() ? ids[value_of(move.entity)] : std::nullopt;
    if (id && residents_[*id].host == writer) residents_.move(*id, unpack(move));
  }
}

}  // namespace worldhold::sim
