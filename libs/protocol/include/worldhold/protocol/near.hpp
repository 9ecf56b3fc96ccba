#pragma once

#include <cstdint>

#include "worldhold/base/bytes.hpp"
#include "worldhold/base/ids.hpp"
#include "worldhold/protocol/pose.hpp"

// The near lane: a count, then records that hold only the low bits of a position. The viewer's own position supplies
// the rest, so one record serves every viewer.
namespace worldhold::protocol {

inline constexpr int near_count_max = 32;
/// How far from the viewer an 8-byte record reaches, and how far one with its 2-byte extension.
inline constexpr std::int32_t near_short_range_m = 31;
inline constexpr std::int32_t near_long_range_m = 1023;
/// Set in the count when the records have their extensions.
inline constexpr std::uint8_t near_long_flag = 0x80;
/// Set in the count when details follow the records.
inline constexpr std::uint8_t near_details_flag = 0x40;

struct NearRecord {
  std::uint64_t bits = 0;
  std::uint16_t extension = 0;
};

NearRecord near_record(EntityId entity, const Pose& pose);

struct Sighting {
  EntityId entity{};
  Pose pose;
};

/// A view of the near lane in a datagram.
class NearSection {
 public:
  NearSection() = default;
  explicit NearSection(ByteReader& in);

  std::size_t size() const { return records_.size() / record_bytes_; }
  Sighting at(std::size_t index, FinePos viewer) const;
  /// For read_listed; empty if there are none.
  Bytes details() const { return details_; }

 private:
  std::size_t record_bytes_ = sizeof NearRecord::bits;
  Bytes records_, details_;
};

}  // namespace worldhold::protocol
