#pragma once

#include <array>
#include <cstdint>

#include "worldhold/base/bits.hpp"
#include "worldhold/base/ids.hpp"
#include "worldhold/base/time.hpp"
#include "worldhold/protocol/pose.hpp"

// A page holds up to 32 entities of one grid cell, and is sent as the difference from a state that the client has
// acked.
namespace worldhold::protocol {

using PageId = std::uint32_t;
inline constexpr int page_slots = 32;
/// The oldest baseline that a difference may name, in ticks.
inline constexpr Tick baseline_age_max = 127;

/// Only what is seen from further than the world's range is in the distant grid.
enum class Level : std::uint8_t { mid, far, distant };
inline constexpr std::size_t level_count = 3;

/// A cell is 128 steps across and, since land is wider than it is high, 512 steps tall.
struct Grid {
  static constexpr int width_bits = 7;
  static constexpr int height_bits = 9;
  /// Lowers the cells by a quarter of their height, so that no floor runs along y = 0, where most worlds have their
  /// ground.
  static constexpr std::int32_t sink = 1 << (height_bits - 2);

  int step_bits;        // A step is 2^step_bits / 32 m.
  std::int32_t margin;  // Steps by which an entity may leave its cell and keep its slot.
  int yaw_bits;
  Tick period;  // The fewest ticks between two updates.
};

constexpr Grid grid_of(Level level) {
  if (level == Level::mid) return {.step_bits = 2, .margin = 32, .yaw_bits = 6, .period = 2};
  if (level == Level::far) return {.step_bits = 4, .margin = 48, .yaw_bits = 5, .period = 4};
  return {.step_bits = 7, .margin = 32, .yaw_bits = 5, .period = 8};
}

/// A slot's pose in 32 bits: x 8, z 8, y 10 and yaw 6, measured from the lowest corner of the cell's margin.
using SlotPose = std::uint32_t;
inline constexpr SlotPose slot_position_mask = (1U << 26) - 1;

constexpr SlotPose pack_slot(const Pose& pose, Level level, FinePos corner) {
  const Grid grid = grid_of(level);
  const FinePos p = pose.pos - corner;
  return static_cast<SlotPose>(p.x >> grid.step_bits | p.z >> grid.step_bits << 8 | p.y >> grid.step_bits << 16) |
         SlotPose{pose.yaw} >> (Pose::yaw_bits - grid.yaw_bits) << 26;
}

struct Cell {
  std::int32_t x = 0, y = 0, z = 0;
  Level level = Level::mid;
  bool operator==(const Cell&) const = default;

  static constexpr Cell around(FinePos p, Level level) {
    const int step = grid_of(level).step_bits;
    return {p.x >> (step + Grid::width_bits), ((p.y >> step) + Grid::sink) >> Grid::height_bits,
            p.z >> (step + Grid::width_bits), level};
  }
  /// Where its entities can be: the cell and its margin.
  constexpr GridBox<-fine_bits> reach() const {
    const Grid grid = grid_of(level);
    const FinePos low{((x << Grid::width_bits) - grid.margin) << grid.step_bits,
                      ((y << Grid::height_bits) - Grid::sink - grid.margin) << grid.step_bits,
                      ((z << Grid::width_bits) - grid.margin) << grid.step_bits};
    const std::int32_t width = ((1 << Grid::width_bits) + 2 * grid.margin) << grid.step_bits;
    const std::int32_t height = ((1 << Grid::height_bits) + 2 * grid.margin) << grid.step_bits;
    return {low, low + FinePos{width - 1, height - 1, width - 1}};
  }
  /// The middle of the step, which halves the greatest error.
  Pose unpack(SlotPose slot) const;
};

constexpr std::uint64_t hash_bits(const Cell& cell) {
  return hash_bits(VoxelPos{cell.x, cell.y, cell.z}) * level_count + static_cast<std::uint64_t>(cell.level);
}

struct PageState {
  Cell cell;
  std::uint32_t occupied = 0;  // A bit a slot. Other slots' contents mean nothing.
  std::array<EntityId, page_slots> entities{};
  std::array<SlotPose, page_slots> poses{};

  /// The slots that hold the same entity here and in `other`.
  std::uint32_t slots_shared_with(const PageState& other) const;
};

/// In place of a baseline's age.
inline constexpr std::uint8_t keyframe = 0;
inline constexpr std::uint8_t page_dropped = 255;
/// Added to the age, which is always even, when details follow the page.
inline constexpr std::uint8_t page_details_flag = 1;
/// What the listed details of one page's entities may take together, so that any update fits the smallest datagram.
inline constexpr std::size_t page_details_bytes_max = 200;

/// Room for any one page update, with what BitWriter needs.
inline constexpr std::size_t page_bytes_max = 320 + page_details_bytes_max;

/// What every update starts with. For a page that is dropped it is all.
std::uint8_t* write_page_head(std::uint8_t* out, PageId page, std::uint8_t baseline_age);

/// `baseline` is null for a keyframe. `removed` marks its slots whose entities have left the world, not just the page.
std::uint8_t* write_page(std::uint8_t* out, const PageState& page, const PageState* baseline, std::uint32_t removed);

/// Turns `page` from the baseline into the new state, and returns `removed`. Bad bytes fail the reader.
std::uint32_t read_page(ByteReader& in, PageState& page, bool is_keyframe);

}  // namespace worldhold::protocol
