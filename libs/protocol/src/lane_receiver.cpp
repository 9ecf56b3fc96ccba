#include <algorithm>

#include "worldhold/protocol/lane.hpp"

namespace worldhold::protocol {
namespace {
constexpr std::size_t idle_capacity_max = 4096;
}

void LaneReceiver::read(ByteReader& in) {
  const auto ahead = static_cast<std::int32_t>(in.fixed<std::uint32_t>() - start_ - whole_);
  const Bytes segment = in.raw(in.fixed<std::uint16_t>());
  if (segment.empty() || ahead + static_cast<std::int64_t>(segment.size()) > limits_.window_bytes) return in.reject();
  if (ahead < 0) return;

  Range range{whole_ + static_cast<std::uint32_t>(ahead), 0};
  range.end = range.begin + static_cast<std::uint32_t>(segment.size());
  bytes_.resize(std::max<std::size_t>(bytes_.size(), range.end));
  std::copy(segment.begin(), segment.end(), bytes_.begin() + range.begin);

  // Joins the ranges that it touches, so that repeats take no room.
  const auto first = std::partition_point(early_.begin(), early_.end(), [&](Range r) { return r.end < range.begin; });
  const auto past = std::partition_point(first, early_.end(), [&](Range r) { return r.begin <= range.end; });
  if (first != past) range = {std::min(range.begin, first->begin), std::max(range.end, (past - 1)->end)};
  const auto place = early_.erase(first, past);
  if (range.begin == whole_) {
    whole_ = range.end;
  } else {
    early_.insert(place, range);
  }
}

std::optional<Bytes> LaneReceiver::next() {
  if (whole_ == 0) return std::nullopt;
  ByteReader in(Bytes(bytes_).subspan(consumed_, whole_ - consumed_));
  const std::uint64_t size = in.varint();
  broken_ = in.ok() ? size > limits_.message_bytes_max : whole_ - consumed_ >= varint_bytes_max;
  const Bytes message = in.raw(size);
  if (in.ok() && !broken_) {
    consumed_ = whole_ - static_cast<std::uint32_t>(in.rest().size());
    return message;
  }
  bytes_.erase(bytes_.begin(), bytes_.begin() + consumed_);
  if (bytes_.empty() && bytes_.capacity() > idle_capacity_max) bytes_ = Buffer();
  for (Range& range : early_) range = {range.begin - consumed_, range.end - consumed_};
  start_ += consumed_;
  whole_ -= std::exchange(consumed_, 0);
  return std::nullopt;
}

}  // namespace worldhold::protocol
