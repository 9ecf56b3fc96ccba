#pragma once

#include <array>
#include <cstdint>

#include "worldhold/base/bytes.hpp"

// The encoder and the decoder have the same calls, so that one function states a model for both. Each call takes the
// true value, which the decoder ignores, and returns it.
namespace worldhold::codec {

/// The learned chance that a question's answer is no. It moves fast at first, and then settles.
struct Chance {
  static constexpr int count_max = 60;

  std::uint16_t no = 1 << 15;  // Of 65,536, and never 0.
  std::uint16_t count = 0;

  void learn(bool yes) {
    static constexpr auto rates = [] {
      std::array<std::uint16_t, count_max + 1> all{};
      for (int i = 0; i <= count_max; ++i) all[i] = static_cast<std::uint16_t>(131072 / (2 * i + 3));
      return all;
    }();
    const std::uint32_t rate = rates[count];
    no = static_cast<std::uint16_t>(yes ? no - (no * rate >> 16) : no + ((65535U - no) * rate >> 16));
    count += count < count_max ? 1 : 0;
  }
};

inline constexpr std::uint32_t range_least = 1 << 24;

class RangeEncoder {
 public:
  static constexpr bool encodes = true;

  explicit RangeEncoder(Buffer& out) : out_(&out) {}

  bool answer(std::uint32_t chance_of_no, bool yes) {
    const std::uint32_t bound = (range_ >> 16) * chance_of_no;
    yes ? narrow(bound, range_ - bound) : narrow(0, bound);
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
  void narrow(std::uint32_t start, std::uint32_t range) {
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

  bool answer(std::uint32_t chance_of_no, bool /*unknown*/) {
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
  void narrow(std::uint32_t start, std::uint32_t range) {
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

/// A chunk is too small to teach every fine context from nothing, so each starts from what a coarse one has learned.
template <class Coder>
[[gnu::always_inline]] inline bool ask(Coder& coder, Chance& fine, Chance& coarse, bool truth) {
  if (fine.count == 0) fine = {coarse.no, 2};
  const bool yes = ask(coder, fine, truth);
  if (fine.count < 12) coarse.learn(yes);
  return yes;
}

}  // namespace worldhold::codec
