#include "page.hpp"

namespace worldhold::store {
namespace {

// The level rides in the low bits of the first key, which are zero.
constexpr std::uint64_t level_mask = 7;
constexpr std::size_t present_offset = 8, refs_offset = present_offset + sizeof(CellSet);

/// Along one axis: the cells of a word whose coordinate lies in [least, most], for each half of the page.
std::array<std::uint64_t, 2> axis_masks(int axis, std::int32_t least, std::int32_t most) {
  constexpr std::array<std::uint64_t, 3> low_bit = {0xaaaaaaaaaaaaaaaa, 0xcccccccccccccccc, 0xf0f0f0f0f0f0f0f0};
  constexpr std::array<std::uint64_t, 3> high_bit = {0xff00ff00ff00ff00, 0xffff0000ffff0000, 0xffffffff00000000};
  std::array<std::uint64_t, 2> masks{};
  for (std::int32_t at = std::max(least, 0); at <= std::min(most, 7); ++at) {
    masks[at / 4] |=
        ((at & 1) != 0 ? low_bit[axis] : ~low_bit[axis]) & ((at & 2) != 0 ? high_bit[axis] : ~high_bit[axis]);
  }
  return masks;
}

}  // namespace

std::uint32_t Page::count() const {
  std::uint32_t cells = 0;
  for (const std::uint64_t word : present) cells += std::popcount(word);
  return cells;
}

CellSet Page::cells_in(const ChunkBox& box) const {
  const ChunkPos least = box.min - pos_of(first), most = box.max - pos_of(first);
  const int shift = 3 * level;
  const auto x = axis_masks(0, least.x >> shift, most.x >> shift);
  const auto z = axis_masks(1, least.z >> shift, most.z >> shift);
  const auto y = axis_masks(2, least.y >> shift, most.y >> shift);
  CellSet cells = present;
  for (std::size_t word = 0; word < cells.size(); ++word) cells[word] &= x[word & 1] & z[word >> 1 & 1] & y[word >> 2];
  return cells;
}

std::uint32_t Page::encoded_bytes() const { return refs_offset + sizeof(Ref) * count(); }

void Page::encode(MutableBytes out, std::uint64_t salt) const {
  save(out.data(), first | level);
  save(out.data() + present_offset, present);
  std::uint8_t* to = out.data() + refs_offset;
  for_each_cell(present, [&](std::uint32_t cell) {
    save(to, refs[cell] ^ salt);
    to += sizeof(Ref);
  });
}

bool Page::decode(Bytes in, std::uint64_t salt) {
  if (in.size() < refs_offset) return false;
  first = load<Key>(in.data()) & ~level_mask;
  level = static_cast<int>(in[0] & level_mask);
  present = load<CellSet>(&in[present_offset]);
  if (level > root_level || first >= key_end || first != range().first || in.size() != encoded_bytes()) return false;
  const std::uint8_t* from = in.data() + refs_offset;
  for_each_cell(present, [&](std::uint32_t cell) {
    refs[cell] = load<std::uint64_t>(from) ^ salt;
    from += sizeof(Ref);
  });
  return true;
}

Ref peek_page(Bytes record, std::uint64_t salt, Key key, int& level) {
  if (record.size() < refs_offset) return {};
  const Bytes in = record.subspan(header_bytes_of(record.data()));
  if (in.size() < refs_offset || static_cast<int>(in[0] & level_mask) >= level) return {};
  level = static_cast<int>(in[0] & level_mask);
  const std::uint32_t cell = key >> cell_bits * level & (page_cells - 1);
  const auto word_at = [&](std::uint32_t word) { return load<std::uint64_t>(&in[present_offset + 8 * word]); };
  // Without branches, which the cell would make unpredictable.
  std::size_t rank = std::popcount(word_at(cell / 64) & ((std::uint64_t{1} << cell % 64) - 1));
#pragma GCC unroll 7
  for (std::uint32_t word = 0; word < 7; ++word) rank += std::popcount(word_at(word)) & -int{word < cell / 64};
  const std::size_t offset = refs_offset + sizeof(Ref) * rank;
  if ((word_at(cell / 64) >> cell % 64 & 1) == 0 || offset + sizeof(Ref) > in.size()) return {};
  if (!Page::range_at(level, load<Key>(in.data())).contains(key)) return {};
  return {load<std::uint64_t>(&in[offset]) ^ salt};
}

}  // namespace worldhold::store
