#pragma once

#include <array>
#include <cstdint>

#include "worldhold/base/bytes.hpp"

// The encoder and the decoder have the same calls, so that one function states a model for both. Each call takes the
// true value, which the decoder ignores, and returns it.
namespace worldhold::codec {

/// A chance has settled once it has seen this many answers.
inline constexpr int count_max = 30;

template <class Formula>
constexpr std::array<std::uint16_t, count_max + 1> by_count(Formula formula) {
  std::array<std::uint16_t, count_max + 1> table{};
  for (int n = 0; n <= count_max; ++n) table[n] = static_cast<std::uint16_t>(formula(n));
  return table;
}

/// The learned chance that a question's answer is no. It moves fast at first, and then settles.
struct Chance {
  /// A first opinion: the odds of yes are 2^`support` to 4.
  static constexpr Chance leaning(int support) {
    return {static_cast<std::uint16_t>((4 << 16) / (4 + (1 << support))), 2};
  }

  void learn(bool yes) {
    static constexpr auto rates = by_count([](int n) { return (2 << 16) / (2 * n + 3); });
    const std::uint32_t rate = rates[count];
    no = static_cast<std::uint16_t>(yes ? no - (no * rate >> 16) : no + ((65535U - no) * rate >> 16));
    count += count < count_max ? 1 : 0;
  }

  /// This chance, drawn towards `other` as if that had been seen twice.
  std::uint32_t no_beside(const Chance& other) const {
    static constexpr auto shares = by_count([](int n) { return (2 << 12) / (n + 2); });
    return no + ((other.no - no) * shares[count] >> 12);
  }

  std::uint16_t no = 1 << 15;  // Of 65,536, and never 0.
  std::uint16_t count = 0;
};

inline constexpr std::uint32_t range_least = 1 << 24;

class RangeEncoder {
 public:
  static constexpr bool encodes = true;

  explicit RangeEncoder(Buffer& out) : out_(&out) {}

  [[gnu::always_inline]] bool answer(std::uint32_t chance_of_no, bool yes) {
    const std::uint32_t bound = (range_ >> 16) * chance_of_no;
    narrow(yes ? bound : 0, yes ? range_ - bound : bound);
    return yes;
  }
  /// One of `count` equally likely numbers; at most 65,536 of them.
  std::uint32_t pick(std::uint32_t count, std::uint32_t value) {
    const std::uint32_t step = range_ / count;
    narrow(step * value, step);
    return value;
  }
  /// One more byte names a number within the range, given that the decoder reads zeros after it.
  void finish() { narrow(range_least - 1, range_least - 1); }

 private:
  [[gnu::always_inline]] void narrow(std::uint32_t start, std::uint32_t range) {
    low_ += start;
    if (low_ < start) {
      for (std::uint8_t* byte = &out_->back(); ++*byte == 0;) --byte;
    }
    for (range_ = range; range_ < range_least; range_ <<= 8, low_ <<= 8) out_->push_back(low_ >> 24);
  }

  Buffer* out_;
  std::uint32_t low_ = 0;
  std::uint32_t range_ = UINT32_MAX;
};

/// Any bytes give some answers, each within its bounds.
class RangeDecoder {
 public:
  static constexpr bool encodes = false;

  explicit RangeDecoder(Bytes in) : in_(in) {
    for (int i = 0; i < 4; ++i) shift_in();
  }

  [[gnu::always_inline]] bool answer(std::uint32_t chance_of_no, bool /*unknown*/) {
    const std::uint32_t bound = (range_ >> 16) * chance_of_no;
    if (code_ >= bound) {
      narrow(bound, range_ - bound);
      return true;
    }
    narrow(0, bound);
    return false;
  }
  std::uint32_t pick(std::uint32_t count, std::uint32_t /*unknown*/) {
    const std::uint32_t step = range_ / count;
    const std::uint32_t value = code_ / step < count ? code_ / step : count - 1;
    narrow(step * value, step);
    return value;
  }
  /// The answers took just the bytes that there were.
  bool finished() const { return read_ == in_.size() + 3 && code_ < range_least; }

 private:
  [[gnu::always_inline]] void narrow(std::uint32_t start, std::uint32_t range) {
    code_ -= start;
    for (range_ = range; range_ < range_least; range_ <<= 8) shift_in();
  }
  void shift_in() {
    code_ = code_ << 8 | (read_ < in_.size() ? in_[read_] : 0);
    ++read_;
  }

  Bytes in_;
  std::size_t read_ = 0;
  std::uint32_t code_ = 0;
  std::uint32_t range_ = UINT32_MAX;
};

template <class Coder>
[[gnu::always_inline]] inline bool ask(Coder& coder, Chance& chance, bool truth) {
  const bool yes = coder.answer(chance.no, truth);
  chance.learn(yes);
  return yes;
}

/// A chunk is too small to teach every fine context from nothing, so until one has settled it leans on a coarse one.
template <class Coder>
[[gnu::always_inline]] inline bool ask(Coder& coder, Chance& fine, Chance& coarse, bool truth) {
  if (fine.count == count_max) return ask(coder, fine, truth);
  const bool yes = coder.answer(fine.no_beside(coarse), truth);
  if (fine.count < 8) coarse.learn(yes);
  fine.learn(yes);
  return yes;
}

}  // namespace worldhold::codec
