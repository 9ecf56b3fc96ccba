#pragma once

#include <span>
#include <string>
#include "population.hpp"

namespace worldhold::sim {

// How entities are stored. Fields go by name and value, so a game may add, drop and reorder them.

struct NamedField {
  std::string name;
  double value = 0;
};
using NamedFields = std::vector<NamedField>;

NamedFields name_fields(const EntityType& type, std::span<const std::uint32_t> steps);
/// Those that are not named have their initial values.
std::vector<std::uint32_t> steps_from(const EntityType& type, const NamedFields& fields);

NamedFields fields_in(const StoredAvatar& avatar);
/// Leaves the rest of its JSON as it is.
void put_fields(const NamedFields& fields, StoredAvatar& avatar);

std::string key_of(Handle persistent);
/// The entry of a persistent entity.
std::string keepsake_of(const Context& context, Population& population, EntityId id);
/// Brings one back from its entry, unless it is in the world or its kind is not defined.
void restore_entity(const Context& context, Handle handle, std::string_view value, Population& population);
/// Whether that would do anything.
bool is_dormant(Handle handle, std::string_view value, const Population& population);
/// Brings all back.
void restore_entities(const Context& context, const Entries& entries, Population& population);

}  // namespace worldhold::sim
