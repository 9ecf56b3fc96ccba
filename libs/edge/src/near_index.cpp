#include "near_index.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "simd.hpp"

namespace worldhold::edge {
namespace {

using protocol::FinePos;

constexpr std::size_t unbinned_max = 24;
/// Where this many stand within a metre, as when all arrive at one spot, any of them will do and the search stops.
constexpr std::uint32_t pile_count = 128;
constexpr std::int32_t pile_radius = protocol::fine_per_metre;
constexpr std::size_t lanes = 8;

std::uint32_t count_up_to(const std::int32_t* squares, std::uint32_t size, std::int32_t limit) {
  Int32x4 beyond{};
  std::uint32_t at = 0;
  for (; at < size; at += lanes) {
    beyond += (load_vector<Int32x4>(squares + at) > limit) + (load_vector<Int32x4>(squares + at + 4) > limit);
  }
  return at + beyond[0] + beyond[1] + beyond[2] + beyond[3];
}

}  // namespace

void NearIndex::place(EntityId entity, FinePos pos) {
  if (value_of(entity) >= places_.size()) {
    places_.resize(value_of(entity) + 1);
    squares_.resize(places_.size() + lanes);
    candidates_.resize(places_.size() + lanes);
  }
  Place& place = places_[value_of(entity)];
  if (place.column != nullptr && key_of(place.column->members[place.index].pos) != key_of(pos)) remove(entity);
  if (place.column == nullptr) {
    std::unique_ptr<Column>& column = columns_[key_of(pos)];
    if (!column) column = std::make_unique<Column>();
    place = {column.get(), static_cast<std::uint32_t>(column->members.size())};
    column->members.emplace_back();
  }
  place.column->members[place.index] = {pos, entity};
  touch(*place.column, pos);
}

void NearIndex::remove(EntityId entity) {
  if (!holds(entity)) return;
  const Place place = places_[value_of(entity)];
  std::vector<Point>& members = place.column->members;
  touch(*place.column, members[place.index].pos);
  members[place.index] = members.back();
  places_[value_of(members.back().entity)].index = place.index;
  members.pop_back();
  places_[value_of(entity)] = {};
}

void NearIndex::touch(Column& column, FinePos pos) {
  if (!std::exchange(column.changed, true)) changed_.push_back(key_of(pos));
}

void NearIndex::settle() {
  for (const std::uint64_t key : changed_) {
    Column& column = *columns_[key];
    column.changed = false;
    column.binned.clear();
    if (column.members.size() > unbinned_max) sort_into_bins(column);
    if (column.members.empty()) columns_.erase(key);
  }
  changed_.clear();
}

void NearIndex::sort_into_bins(Column& column) {
  const auto bin_of = [](const Point& point) {
    return (point.pos.z >> bin_bits & (bins_across - 1)) * bins_across + (point.pos.x >> bin_bits & (bins_across - 1));
  };
  column.starts.assign(bins_across * bins_across + 1, 0);
  for (const Point& point : column.members) ++column.starts[bin_of(point)];
  std::partial_sum(column.starts.begin(), column.starts.end(), column.starts.begin());
  column.binned.resize(column.members.size());
  for (const Point& point : column.members) column.binned[--column.starts[bin_of(point)]] = point;
}

std::span<const EntityId> NearIndex::within(FinePos at, std::int32_t radius) {
  gather({at, EntityId{UINT32_MAX}}, radius == pile_radius ? radius + 1 : radius);
  return {candidates_.data(), found_};
}

NearIndex::Found NearIndex::nearest(EntityId viewer, FinePos at, std::uint32_t count, std::int32_t range,
                                    std::int32_t guess) {
  const Point from{at, viewer};
  std::int32_t radius = std::clamp(guess, pile_radius, range);
  for (gather(from, radius); found_ < count && radius < range; gather(from, radius)) {
    radius = std::min(radius + radius / 2, range);
  }
  if (found_ > count) radius = keep_nearest(count, radius);
  return {{candidates_.data(), found_}, radius};
}

void NearIndex::gather(const Point& viewer, std::int32_t radius) {
  found_ = 0;
  const FinePos low = viewer.pos - FinePos{radius, 0, radius};
  const FinePos high = viewer.pos + FinePos{radius, 0, radius};
  for (std::int32_t z = low.z >> column_bits; z <= high.z >> column_bits; ++z) {
    for (std::int32_t x = low.x >> column_bits; x <= high.x >> column_bits; ++x) {
      const auto* held = find_in(columns_, key_of(x, z));
      if (held == nullptr) continue;
      const Column& column = **held;
      if (column.binned.empty()) {
        gather(viewer, radius, column.members);
        continue;
      }
      const auto bin = [](std::int32_t along, std::int32_t column_at) {
        return std::clamp((along >> bin_bits) - column_at * bins_across, 0, bins_across - 1);
      };
      const std::int32_t first = bin(low.x, x);
      const std::int32_t past = bin(high.x, x) + 1;
      for (std::int32_t row = bin(low.z, z); row <= bin(high.z, z); ++row) {
        const std::uint32_t* starts = &column.starts[row * bins_across];
        std::span<const Point> run(column.binned.data() + starts[first], column.binned.data() + starts[past]);
        for (; radius == pile_radius && run.size() > pile_count; run = run.subspan(pile_count)) {
          gather(viewer, radius, run.first(pile_count));
          if (found_ >= pile_count) return;
        }
        gather(viewer, radius, run);
      }
    }
  }
}

void NearIndex::gather(const Point& viewer, std::int32_t radius, std::span<const Point> points) {
  const Point from = viewer;
  const std::int64_t limit = std::int64_t{radius} * radius;
  std::int32_t* squares = squares_.data();
  EntityId* candidates = candidates_.data();
  std::uint32_t found = found_;
  // Without a branch, since which points are inside cannot be predicted.
  for (const Point& point : points) {
    const std::int64_t x = point.pos.x - from.pos.x;
    const std::int64_t y = point.pos.y - from.pos.y;
    const std::int64_t z = point.pos.z - from.pos.z;
    const std::int64_t square = x * x + y * y + z * z;
    squares[found] = static_cast<std::int32_t>(square);
    candidates[found] = point.entity;
    found += static_cast<std::uint32_t>(square <= limit) & static_cast<std::uint32_t>(point.entity != from.entity);
  }
  found_ = found;
}

std::int32_t NearIndex::keep_nearest(std::uint32_t count, std::int32_t radius) {
  std::int32_t* squares = squares_.data();
  std::fill_n(squares + found_, lanes, std::numeric_limits<std::int32_t>::max());

  // Closes in on the squared distance that holds `count`. On flat land the number inside grows in step with it, so
  // interpolation finds it in a few rounds; halving bounds the rest.
  std::int32_t low = -1;
  std::int32_t high = radius * radius;
  std::uint32_t inside_low = 0;
  std::uint32_t inside_high = found_;
  for (int round = 0; inside_high > count && high - low > 1; ++round) {
    const float share =
        round < 4 ? (static_cast<float>(count - inside_low) + 0.5F) / static_cast<float>(inside_high - inside_low + 1)
                  : 0.5F;
    const std::int32_t middle =
        std::clamp(low + static_cast<std::int32_t>(share * static_cast<float>(high - low)), low + 1, high - 1);
    const std::uint32_t inside = count_up_to(squares, found_, middle);
    const bool enough = inside >= count;
    high = enough ? middle : high;
    inside_high = enough ? inside : inside_high;
    low = enough ? low : middle;
    inside_low = enough ? inside_low : inside;
  }

  // Of those tied at the limit, the last are left out.
  EntityId* candidates = candidates_.data();
  std::uint32_t outer_room = count - inside_low;
  std::uint32_t kept = 0;
  for (std::uint32_t i = 0, size = found_; i < size; ++i) {
    const std::uint32_t inner = squares[i] <= low;
    const std::uint32_t outer = (inner ^ 1) & (squares[i] <= high) & (outer_room > 0);
    candidates[kept] = candidates[i];
    kept += inner | outer;
    outer_room -= outer;
  }
  found_ = kept;
  return static_cast<std::int32_t>(std::sqrt(static_cast<float>(high))) + 1;
}

}  // namespace worldhold::edge
