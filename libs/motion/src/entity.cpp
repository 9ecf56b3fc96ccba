#include "worldhold/motion/entity.hpp"

#include <cmath>

#include "worldhold/base/bits.hpp"
#include "worldhold/base/fields.hpp"

namespace worldhold {
namespace {

double steps_in(const Field& field) { return std::floor((field.most - field.least) / field.step + 1e-9); }

}  // namespace

int Field::bits() const { return static_cast<int>(std::bit_width(quantise(most))); }

std::uint32_t Field::quantise(double value) const {
  // Written so that what is no number gives 0.
  const double steps =
      std::min(std::min(std::floor((value - least) / step + 0.5), steps_in(*this)), double{UINT32_MAX});
  return steps > 0 ? static_cast<std::uint32_t>(steps) : 0;
}

Result<void> check_type(const EntityType& type) {
  const auto wrong = [&](const std::string& what) {
    return fail(Errc::invalid_argument, "the entity type '" + type.name + "': " + what);
  };
  const auto between = [](double value, double least, double most) { return value >= least && value <= most; };
  if (type.range_m > type_range_m_max) return wrong("its range is at most 4096 m");
  if (!between(type.importance, 1.0 / 16, 16)) return wrong("its importance is from 1/16 to 16");
  if (!between(type.width_m, 0, 64) || !between(type.height_m, 0, 64)) return wrong("its size is from 0 to 64 m");
  if (type.fields.size() > type_fields_max) return wrong("it has at most 64 fields");
  int bits = 0;
  for (const Field& field : type.fields) {
    if (!(field.step > 0) || !between(steps_in(field), 0, UINT32_MAX)) {
      return wrong("the field '" + field.name +
                   "' needs a step above 0, and at most 2^32 of them from its least to its most");
    }
    bits += field.scope == Scope::everyone ? field.bits() : 0;
  }
  if (bits > public_bits_max)
    return wrong("its public fields take " + std::to_string(bits) + " bits, and 256 is the limit");
  return {};
}

Buffer pack_fields(const EntityType& type, Scope scope, std::span<const std::uint32_t> steps) {
  std::array<std::uint8_t, 4 * type_fields_max + BitWriter::slack_bytes> packed;
  BitWriter bits(packed.data());
  for (std::size_t i = 0; i < type.fields.size(); ++i) {
    if (type.fields[i].scope == scope) bits.put(steps[i], type.fields[i].bits());
  }
  return {packed.data(), bits.end()};
}

void unpack_fields(const EntityType& type, Scope scope, Bytes packed, std::span<double> values) {
  ByteReader bytes(packed);
  BitReader bits(bytes);
  for (std::size_t i = 0; i < type.fields.size(); ++i) {
    const Field& field = type.fields[i];
    if (field.scope == scope) values[i] = field.value_at(bits.get(field.bits()));
  }
}

Buffer encode_details(const Details& details) { return to_bytes(details); }
std::optional<Details> decode_details(Bytes bytes) { return from_bytes<Details>(bytes); }

}  // namespace worldhold
