#include "worldhold/protocol/page.hpp"

#include <bit>

namespace worldhold::protocol {
namespace {

constexpr int slot_bits = 5;
constexpr int width_bits = 4;

/// A part of a SlotPose. Its differences wrap, so none is wider than the part.
struct SlotPart {
  int at, bits;

  std::uint32_t mask() const { return (1U << bits) - 1; }
  std::uint32_t difference(SlotPose from, SlotPose to) const {
    return static_cast<std::uint32_t>(to_zigzag(sign_extend((to >> at) - (from >> at), bits)));
  }
  SlotPose sum(SlotPose from, std::uint32_t difference) const {
    return (((from >> at) + static_cast<std::uint32_t>(from_zigzag(difference))) & mask()) << at;
  }
};

using Fields = std::array<SlotPart, 4>;
Fields fields_of(Level level) { return {{{0, 8}, {8, 8}, {16, 10}, {26, grid_of(level).yaw_bits}}}; }

void write_moves(BitWriter& bits, const PageState& page, const PageState& baseline, std::uint32_t stayed) {
  const Fields fields = fields_of(page.cell.level);
  std::array<std::array<std::uint32_t, page_slots>, fields.size()> differences;
  std::uint32_t moved = 0;
  for (int slot = 0; slot < page_slots; ++slot)
    moved |= std::uint32_t{page.poses[slot] != baseline.poses[slot]} << slot;
  moved &= stayed;

  bits.put(moved == stayed, 1);
  if (moved != stayed) for_each_bit(stayed, [&](int slot) { bits.put(moved >> slot & 1, 1); });
  if (moved == 0) return;

  std::array<int, fields.size()> widths;
  for (std::size_t f = 0; f < fields.size(); ++f) {
    std::uint32_t any = 0;
    for (int slot = 0; slot < page_slots; ++slot) {
      differences[f][slot] = fields[f].difference(baseline.poses[slot], page.poses[slot]);
      any |= (moved >> slot & 1) != 0 ? differences[f][slot] : 0;
    }
    widths[f] = static_cast<int>(std::bit_width(any));
    bits.put(widths[f], width_bits);
  }
  for_each_bit(moved, [&](int slot) {
    std::uint64_t packed = 0;
    int size = 0;
    for (std::size_t f = 0; f < fields.size(); size += widths[f++])
      packed |= std::uint64_t{differences[f][slot]} << size;
    bits.put(packed, size);
  });
}

void read_moves(BitReader& bits, PageState& page) {
  std::uint32_t moved = page.occupied;
  if (bits.get(1) == 0) for_each_bit(page.occupied, [&](int slot) { moved ^= (bits.get(1) ^ 1) << slot; });
  if (moved == 0) return;
  const Fields fields = fields_of(page.cell.level);
  std::array<int, fields.size()> widths;
  for (int& width : widths) width = static_cast<int>(bits.get(width_bits));
  for_each_bit(moved, [&](int slot) {
    SlotPose pose = 0;
    for (std::size_t f = 0; f < fields.size(); ++f) pose |= fields[f].sum(page.poses[slot], bits.get(widths[f]));
    page.poses[slot] = pose;
  });
}

void write_arrivals(BitWriter& bits, const PageState& page, std::uint32_t arrived) {
  bits.unary(std::popcount(arrived));
  if (arrived == 0) return;
  std::uint32_t any = 0;
  for_each_bit(arrived, [&](int slot) { any |= value_of(page.entities[slot]); });
  const int id_bits = static_cast<int>(std::bit_width(any));
  bits.put(id_bits, slot_bits);
  for_each_bit(arrived, [&](int slot) {
    bits.put(slot | value_of(page.entities[slot]) << slot_bits, slot_bits + id_bits);
    bits.put(page.poses[slot], 32);
  });
}

void read_arrivals(BitReader& bits, PageState& page) {
  int count = bits.unary();
  const int id_bits = count == 0 ? 0 : static_cast<int>(bits.get(slot_bits));
  for (; count > 0; --count) {
    const std::uint32_t slot = bits.get(slot_bits);
    page.occupied |= 1U << slot;
    page.entities[slot] = EntityId{bits.get(id_bits)};
    page.poses[slot] = bits.get(32);
  }
}

Cell read_cell(ByteReader& in) {
  const auto level = static_cast<Level>(in.varint(level_count - 1));
  const std::int32_t cells = world_limit >> (grid_of(level).step_bits + Grid::width_bits - fine_bits);
  const auto along = [&in](std::int32_t most) {
    return static_cast<std::int32_t>(from_zigzag(in.varint(to_zigzag(most))));
  };
  return {along(cells), along(cells >> (Grid::height_bits - Grid::width_bits)), along(cells), level};
}

}  // namespace

Pose Cell::unpack(SlotPose slot) const {
  const Grid grid = grid_of(level);
  const Fields fields = fields_of(level);
  const auto middle = [&](int field, int step_bits) {
    return static_cast<std::int32_t>(((slot >> fields[field].at & fields[field].mask()) * 2 + 1) << step_bits >> 1);
  };
  return {reach().min + FinePos{middle(0, grid.step_bits), middle(2, grid.step_bits), middle(1, grid.step_bits)},
          static_cast<std::uint8_t>(middle(3, Pose::yaw_bits - grid.yaw_bits))};
}

std::uint32_t PageState::slots_shared_with(const PageState& other) const {
  std::uint32_t same = 0;
  for (int slot = 0; slot < page_slots; ++slot) same |= std::uint32_t{entities[slot] == other.entities[slot]} << slot;
  return same & occupied & other.occupied;
}

std::uint8_t* write_page_head(std::uint8_t* out, PageId page, std::uint8_t baseline_age) {
  out = save_varint(out, page);
  *out = baseline_age;
  return out + 1;
}

std::uint8_t* write_page(std::uint8_t* out, const PageState& page, const PageState* baseline, std::uint32_t removed) {
  if (baseline == nullptr) {
    *out++ = value_of(page.cell.level);
    for (const std::int32_t along : {page.cell.x, page.cell.y, page.cell.z}) out = save_varint(out, to_zigzag(along));
  }
  BitWriter bits(out);
  std::uint32_t stayed = 0;
  if (baseline != nullptr) {
    stayed = page.slots_shared_with(*baseline);
    const std::uint32_t left = baseline->occupied & ~stayed;
    bits.unary(std::popcount(left));
    for_each_bit(left, [&](int slot) { bits.put(slot | (removed >> slot & 1) << slot_bits, slot_bits + 1); });
    write_moves(bits, page, *baseline, stayed);
  }
  write_arrivals(bits, page, page.occupied & ~stayed);
  return bits.end();
}

std::uint32_t read_page(ByteReader& in, PageState& page, bool is_keyframe) {
  if (is_keyframe) page = {.cell = read_cell(in)};
  BitReader bits(in);
  std::uint32_t removed = 0;
  if (!is_keyframe) {
    for (int left = bits.unary(); left > 0; --left) {
      const std::uint32_t slot = bits.get(slot_bits);
      removed |= bits.get(1) << slot & page.occupied;
      page.occupied &= ~(1U << slot);
    }
    read_moves(bits, page);
  }
  read_arrivals(bits, page);
  return removed;
}

}  // namespace worldhold::protocol
