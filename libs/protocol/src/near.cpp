#include "worldhold/protocol/near.hpp"

#include "worldhold/protocol/details.hpp"

namespace worldhold::protocol {
namespace {

constexpr int short_bits = 11;
constexpr int extension_bits = 5;
constexpr int position_at = entity_id_bits;
constexpr int yaw_at = position_at + 3 * short_bits;
constexpr int pitch_at = yaw_at + Pose::yaw_bits;
static_assert(pitch_at + Pose::pitch_bits == 64);

constexpr std::uint32_t low_bits(std::uint64_t value, int count) { return value & ((1U << count) - 1); }

}  // namespace

NearRecord near_record(EntityId entity, const Pose& pose) {
  NearRecord record{value_of(entity) | std::uint64_t{pose.yaw} << yaw_at |
                    static_cast<std::uint64_t>(pose.pitch) << pitch_at};
  int axis = 0;
  for (const std::int32_t along : {pose.pos.x, pose.pos.y, pose.pos.z}) {
    record.bits |= std::uint64_t{low_bits(along, short_bits)} << (position_at + axis * short_bits);
    record.extension |= low_bits(along >> short_bits, extension_bits) << axis * extension_bits;
    ++axis;
  }
  return record;
}

NearSection::NearSection(ByteReader& in) {
  const auto head = in.fixed<std::uint8_t>();
  if ((head & near_long_flag) != 0) record_bytes_ += sizeof NearRecord::extension;
  records_ = in.raw((head & ~(near_long_flag | near_details_flag)) * record_bytes_);
  if ((head & near_details_flag) == 0) return;
  const Bytes rest = in.rest();
  read_listed(in, size(), [](std::size_t, Bytes) {});
  details_ = rest.first(rest.size() - in.rest().size());
}

Sighting NearSection::at(std::size_t index, FinePos viewer) const {
  const std::uint8_t* record = &records_[index * record_bytes_];
  const auto bits = load<std::uint64_t>(record);
  const bool is_long = record_bytes_ > sizeof bits;
  const std::uint32_t extension = is_long ? load<std::uint16_t>(record + sizeof bits) : 0;
  const auto along = [&](int axis, std::int32_t from) {
    const std::uint32_t known = low_bits(bits >> (position_at + axis * short_bits), short_bits) |
                                extension >> axis * extension_bits << short_bits;
    return from + sign_extend(known - static_cast<std::uint32_t>(from), short_bits + (is_long ? extension_bits : 0));
  };
  return {EntityId{low_bits(bits, entity_id_bits)},
          {{along(0, viewer.x), along(1, viewer.y), along(2, viewer.z)},
           static_cast<std::uint8_t>(low_bits(bits >> yaw_at, Pose::yaw_bits)),
           static_cast<std::int8_t>(sign_extend(bits >> pitch_at, Pose::pitch_bits))}};
}

}  // namespace worldhold::protocol
