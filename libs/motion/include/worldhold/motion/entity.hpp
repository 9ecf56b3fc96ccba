#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "worldhold/base/bytes.hpp"
#include "worldhold/base/error.hpp"
#include "worldhold/base/ids.hpp"
#include "worldhold/motion/body.hpp"

// What entities are beside their bodies, as both clients and the simulation speak of them.
namespace worldhold {

/// Who is told a field's value.
enum class Scope : std::uint8_t { everyone, owner, server };

/// A number from `least` to `most`, kept as a count of steps.
struct Field {
  std::string name;
  double least = 0, most = 1, step = 1, initial = 0;
  Scope scope = Scope::everyone;

  int bits() const;
  /// To the nearest step within the range.
  std::uint32_t quantise(double value) const;
  double value_at(std::uint32_t steps) const { return least + steps * step; }
};

/// A place in a world's list of types. The players' own comes first.
using TypeId = std::uint16_t;
inline constexpr TypeId avatar_type = 0;
inline constexpr std::size_t entity_types_max = 1024, type_fields_max = 64;
inline constexpr int public_bits_max = 256;
inline constexpr std::uint16_t type_range_m_max = 4096;

struct EntityType {
  std::string name = "avatar";
  std::uint16_t range_m = 0;  // How far it is seen. 0 stands for the world's setting.
  /// From 1/16 to 16. It is sent as if it were this many times nearer. Below 1 it stays out of the near lane.
  double importance = 1;
  double width_m = 0.6, height_m = 1.8;
  std::vector<Field> fields;
  std::uint32_t rgb = 0xb0b0b0;  // For a client that has no model of it.
};

/// Names what is outside its limits.
[[nodiscard]] Result<void> check_type(const EntityType& type);

/// The fields of one scope, in their order and each in its bits.
Buffer pack_fields(const EntityType& type, Scope scope, std::span<const std::uint32_t> steps);
/// Sets those of `values`, which has one for each field, that are of this scope.
void unpack_fields(const EntityType& type, Scope scope, Bytes packed, std::span<double> values);

struct Attachment {
  EntityId parent{};
  Position offset;  // From the parent's feet, and turning with it.

  bool operator==(const Attachment&) const = default;
};
inline constexpr std::int64_t attachment_offset_max = 256 * units_per_metre;
inline constexpr int attachment_depth_max = 8;

/// What all who see an entity are told of it beside its pose. An avatar without fields has none.
struct Details {
  TypeId type = avatar_type;
  std::optional<Attachment> attachment;
  Buffer fields;
};
inline constexpr std::size_t details_bytes_max = 16 + public_bits_max / 8;

Buffer encode_details(const Details& details);
std::optional<Details> decode_details(Bytes bytes);

}  // namespace worldhold
