#include "near_lane.hpp"

#include <algorithm>
#include <array>

namespace worldhold::edge {

std::uint8_t* NearLane::write(std::uint8_t* out, Crowd& crowd, EntityId viewer, std::uint32_t count, std::int32_t range,
                              Tick acked) {
  // A little wider than last time, since searching twice costs more than a few more candidates.
  const auto found = crowd.near.nearest(viewer, count, range, radius_ + radius_ / 8);
  radius_ = found.radius;
  const bool is_long = found.radius > protocol::near_short_range_m * protocol::fine_per_metre;
  const std::size_t record_bytes =
      sizeof protocol::NearRecord::bits + (is_long ? sizeof protocol::NearRecord::extension : 0);

  std::array<Resting, protocol::near_count_max> resting;
  std::size_t resting_count = 0;
  const Tick tick = crowd.tick();
  std::uint8_t* at = out + 1;
  std::uint8_t written = 0;
  for (const EntityId entity : found.entities) {
    const Crowd::Encoded& encoded = crowd.encoded(entity);
    if (encoded.changed != tick) {
      const auto before = std::find_if(resting_.begin(), resting_.end(), [&](Resting r) { return r.entity == entity; });
      const Tick since = before != resting_.end() && before->since >= encoded.changed ? before->since : tick;
      resting[resting_count++] = {entity, since};
      if (acked >= since) continue;
    }
    // A short record's extension is overwritten by what follows.
    save(at, encoded.record.bits);
    save(at + sizeof encoded.record.bits, encoded.record.extension);
    at += record_bytes;
    ++written;
  }
  resting_.assign(resting.begin(), resting.begin() + static_cast<std::ptrdiff_t>(resting_count));
  *out = written | (is_long ? protocol::near_long_flag : 0);
  return at;
}

}  // namespace worldhold::edge
