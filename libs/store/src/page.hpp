#pragma once

#include <bit>

#include "record.hpp"

namespace worldhold::store {

inline constexpr int cell_bits = 9;
inline constexpr std::uint32_t page_cells = 1 << cell_bits;
inline constexpr int root_level = 3 * axis_bits / cell_bits - 1;

/// A bit for each cell.
using CellSet = std::array<std::uint64_t, page_cells / 64>;

template <class Visit>
void for_each_cell(CellSet cells, Visit&& visit) {
  for (std::uint32_t word = 0; word < cells.size(); ++word) {
    for (std::uint64_t bits = cells[word]; bits != 0; bits &= bits - 1) visit(word * 64 + std::countr_zero(bits));
  }
}

/// A node of the index: an octant cut into 8 x 8 x 8 cells. At level 0 a cell is a chunk. Above, it refers to the page
/// of the least octant that holds all of its chunks, which may be several levels down.
struct Page {
  int level = 0;
  Key first = 0;
  CellSet present{};
  /// Meaningful only where present, and otherwise left unset, since most pages are sparse.
  std::array<std::uint64_t, page_cells> refs;

  static constexpr KeyRange range_at(int level, Key inside) {
    return KeyRange::around(inside, cell_bits * (level + 1));
  }
  KeyRange range() const { return range_at(level, first); }
  std::uint32_t cell_of(Key key) const { return key >> cell_bits * level & (page_cells - 1); }
  KeyRange range_of(std::uint32_t cell) const { return range_at(level - 1, first + (Key{cell} << cell_bits * level)); }

  Ref at(std::uint32_t cell) const { return (present[cell / 64] >> cell % 64 & 1) != 0 ? Ref{refs[cell]} : Ref{}; }
  void set(std::uint32_t cell, Ref ref) {
    const std::uint64_t bit = std::uint64_t{1} << cell % 64;
    present[cell / 64] = ref ? present[cell / 64] | bit : present[cell / 64] & ~bit;
    refs[cell] = ref.bits;
  }
  std::uint32_t count() const;
  /// The present cells that overlap the box.
  CellSet cells_in(const ChunkBox& box) const;

  std::uint32_t encoded_bytes() const;
  /// The refs are masked with the record's salt: those of a stale sector then lead nowhere, even if read unverified.
  void encode(MutableBytes out, std::uint64_t salt) const;
  bool decode(Bytes in, std::uint64_t salt);
};

/// One step down from an encoded page that has not been verified. Null if it shows nothing for the key below `level`,
/// which it lowers to its own.
Ref peek_page(Bytes record, std::uint64_t salt, Key key, int& level);

}  // namespace worldhold::store
