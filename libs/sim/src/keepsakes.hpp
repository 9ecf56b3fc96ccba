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
/// Brings back those that are not in the world, where their kind is defined.
void restore_entities(const Context& context, const Entries& entries, Population& population);

}  // namespace worldhold::sim
