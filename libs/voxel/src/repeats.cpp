#include "repeats.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace worldhold {
namespace {

constexpr std::size_t repeat_bytes_min = 5;

struct Repeat {
  std::size_t length = 0, distance = 0;
};

/// Chains the earlier places that start with the same four bytes.
class RepeatFinder {
 public:
  explicit RepeatFinder(Bytes plain)
      : plain_(plain), newest_(std::bit_ceil(std::min<std::size_t>(plain.size(), 1 << 16))), older_(plain.size()) {}

  /// `at` never decreases.
  Repeat longest(std::size_t at) {
    if (at + repeat_bytes_min > plain_.size()) return {};
    for (; chained_ < at; ++chained_) {
      older_[chained_] = std::exchange(bucket(chained_), static_cast<std::uint32_t>(chained_ + 1));
    }
    Repeat best;
    const Bytes rest = plain_.subspan(at);
    std::uint32_t link = bucket(at);
    for (int tries = 0; link != 0 && tries < 32 && best.length < rest.size(); ++tries, link = older_[link - 1]) {
      const std::uint8_t* earlier = &plain_[link - 1];
      if (earlier[best.length] != rest[best.length]) continue;
      std::size_t length = 0;
      while (length + 8 <= rest.size() && load<std::uint64_t>(&rest[length]) == load<std::uint64_t>(earlier + length))
        length += 8;
      length = std::mismatch(rest.begin() + length, rest.end(), earlier + length).first - rest.begin();
      if (length > best.length) best = {length, at - (link - 1)};
    }
    return best;
  }

 private:
  std::uint32_t& bucket(std::size_t at) {
    return newest_[load<std::uint32_t>(&plain_[at]) * 0x9e3779b1U >> 16 & (newest_.size() - 1)];
  }

  Bytes plain_;
  std::vector<std::uint32_t> newest_, older_;  // A place plus one; 0 ends the chain.
  std::size_t chained_ = 0;
};

}  // namespace

void pack_repeats(Bytes plain, ByteWriter& out) {
  RepeatFinder finder(plain);
  std::size_t written = 0;
  for (std::size_t at = 0; at < plain.size();) {
    const Repeat repeat = finder.longest(at);
    if (repeat.length < repeat_bytes_min || finder.longest(at + 1).length > repeat.length + 1) {
      ++at;
      continue;
    }
    out.sized(plain.subspan(written, at - written));
    out.varint(repeat.length - repeat_bytes_min);
    out.varint(repeat.distance - 1);
    written = at += repeat.length;
  }
  if (written < plain.size()) out.sized(plain.subspan(written));
}

Buffer unpack_repeats(ByteReader& in, std::size_t size) {
  Buffer plain;
  while (plain.size() < size && in.ok()) {
    ByteWriter(plain).raw(in.raw(in.varint(size - plain.size())));
    if (plain.size() == size) break;
    const auto length = static_cast<std::size_t>(in.varint(size)) + repeat_bytes_min;
    const auto distance = static_cast<std::size_t>(in.varint(size)) + 1;
    if (!in.ok() || length > size - plain.size() || distance > plain.size()) {
      in.reject();
      break;
    }
    plain.resize(plain.size() + length);
    // A copy may overlap what it makes, so it goes no further at a time than its distance.
    for (std::size_t at = plain.size() - length; at < plain.size(); at += distance) {
      std::memcpy(&plain[at], &plain[at - distance], std::min(distance, plain.size() - at));
    }
  }
  return plain;
}

}  // namespace worldhold
