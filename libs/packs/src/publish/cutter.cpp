#include "cutter.hpp"

#include <algorithm>
#include <array>

#include "worldhold/base/random.hpp"

namespace worldhold::packs {
namespace {

constexpr std::size_t piece_bytes_least = 48 << 10;
/// One position in 32,768 is a cut, so pieces average 80 KB, and most bytes are skipped unread.
constexpr std::uint64_t cut_below = UINT64_MAX >> 15;

constexpr auto gears = [] {
  std::array<std::uint64_t, 256> table{};
  Random random(1);
  for (std::uint64_t& gear : table) gear = random.next();
  return table;
}();

}  // namespace

std::size_t cut_piece(Bytes bytes) {
  const std::size_t end = std::min(bytes.size(), piece_bytes_max);
  // A gear hash: each shift pushes old bytes out, so its top bits depend on the last 64 bytes only.
  std::uint64_t hash = 0;
  for (std::size_t i = piece_bytes_least - 64; i < end; ++i) {
    hash = (hash << 1) + gears[bytes[i]];
    if (hash < cut_below && i >= piece_bytes_least) [[unlikely]] {
      return i + 1;
    }
  }
  return end;
}

}  // namespace worldhold::packs
