#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "worldhold/base/bytes.hpp"

// Bit streams, lowest bit first.
namespace worldhold {

class BitWriter {
 public:
  /// It writes whole words, so `out` needs this much room past the last byte.
  static constexpr std::size_t slack_bytes = 8;

  explicit BitWriter(std::uint8_t* out) : out_(out) {}

  /// `value` fits in `count` bits, of which there are at most 56.
  void put(std::uint64_t value, int count) {
    pending_ |= value << used_;
    used_ += count;
    save(out_, pending_);
    out_ += used_ / 8;
    pending_ >>= used_ & ~7;
    used_ &= 7;
  }
  /// As many one bits as `count`, then a zero.
  void unary(int count) { put((std::uint64_t{1} << count) - 1, count + 1); }
  /// Past the last byte, whose spare bits are zero.
  std::uint8_t* end() const { return out_ + (used_ + 7) / 8; }

 private:
  std::uint8_t* out_;
  std::uint64_t pending_ = 0;
  int used_ = 0;
};

/// Takes from a ByteReader no more bytes than it needs, and fails with it.
class BitReader {
 public:
  explicit BitReader(ByteReader& bytes) : bytes_(bytes) {}

  /// At most 32 bits.
  std::uint32_t get(int count) {
    for (; held_ < count; held_ += 8) pending_ |= std::uint64_t{bytes_.fixed<std::uint8_t>()} << held_;
    const std::uint64_t value = pending_ & ((std::uint64_t{1} << count) - 1);
    pending_ >>= count;
    held_ -= count;
    return static_cast<std::uint32_t>(value);
  }
  int unary() {
    int count = 0;
    while (get(1) != 0) ++count;
    return count;
  }

 private:
  ByteReader& bytes_;
  std::uint64_t pending_ = 0;
  int held_ = 0;
};

/// Calls `visit` with the place of each one bit, lowest first.
template <class Word, class Visit>
void for_each_bit(Word bits, Visit&& visit) {
  for (; bits != 0; bits &= bits - 1) visit(std::countr_zero(bits));
}

/// Calls `visit(word, mask)` for each word that holds some of `count` bits from bit `first` on.
template <class Word, class Visit>
void for_each_word(std::uint32_t first, std::uint32_t count, Visit&& visit) {
  constexpr std::uint32_t width = 8 * sizeof(Word);
  for (std::uint32_t taken = 0; count > 0; first += taken, count -= taken) {
    taken = std::min(count, width - first % width);
    visit(first / width, static_cast<Word>(~Word{0} >> (width - taken) << first % width));
  }
}

}  // namespace worldhold
