#include "keepsakes.hpp"
#include <nlohmann/json.hpp>

namespace worldhold::sim {
namespace {

struct Keepsake {
  std::string kind;
  Position feet;
  Velocity velocity;
  Look look;
  Handle owner{};
  std::int64_t despawn_ms = 0;
  NamedFields fields;
};

nlohmann::json json_in(const StoredAvatar& avatar) {
  const auto json = avatar.fields ? nlohmann::json::parse(*avatar.fields, nullptr, false) : nlohmann::json();
  return json.is_object() ? json : nlohmann::json::object();
}

}  // namespace

NamedFields name_fields(const EntityType& type, std::span<const std::uint32_t> steps) {
  NamedFields fields;
  for (std::size_t i = 0; i < steps.size(); ++i)
    fields.push_back({type.fields[i].name, type.fields[i].value_at(steps[i])});
  return fields;
}

std::vector<std::uint32_t> steps_from(const EntityType& type, const NamedFields& fields) {
  std::vector<std::uint32_t> steps;
  for (const Field& field : type.fields) {
    const auto named =
        std::find_if(fields.begin(), fields.end(), [&](const auto& each) { return each.name == field.name; });
    steps.push_back(field.quantise(named == fields.end() ? field.initial : named->value));
  }
  return steps;
}

NamedFields fields_in(const StoredAvatar& avatar) {
  NamedFields fields;
  const nlohmann::json json = json_in(avatar);
  for (auto field = json.begin(); field != json.end(); ++field) {
    if (field->is_number()) fields.push_back({field.key(), field->get<double>()});
  }
  return fields;
}

void put_fields(const NamedFields& fields, StoredAvatar& avatar) {
  nlohmann::json json = json_in(avatar);
  for (const NamedField& field : fields) json[field.name] = field.value;
  avatar.fields = std::make_shared<const std::string>(json.dump());
}

std::string key_of(Handle persistent) { return key_on(Shelf::entities, value_of(persistent)); }

std::string keepsake_of(const Context& context, Population& population, EntityId id) {
  const Entity& entity = population[id];
  const EntityType& type = population.kind_of(id).type;
  const std::int64_t ticks_left = std::int64_t{entity.despawn_at} - context.tick;
  const std::int64_t despawn_ms =
      entity.despawn_at == 0 ? 0 : context.progress.time_ms + ticks_left * 1000 / context.ticks_in(1);
  return to_value(Keepsake{type.name, entity.state.body.feet, entity.state.body.velocity, entity.state.look,
                           entity.owner, despawn_ms, name_fields(type, entity.steps)});
}

bool is_dormant(Handle handle, std::string_view value, const Population& population) {
  const auto kept = population.find(handle) == nullptr ? from_bytes<Keepsake>(bytes_of(value)) : std::nullopt;
  const auto type = kept ? population.type_named(kept->kind) : std::nullopt;
  return type && population.kinds()[*type].persistent;
}

void restore_entity(const Context& context, Handle handle, std::string_view value, Population& population) {
  const auto id = is_dormant(handle, value, population) ? population.reserve() : std::nullopt;
  if (!id) return;
  const Keepsake kept = *from_bytes<Keepsake>(bytes_of(value));
  const TypeId type = *population.type_named(kept.kind);
  Entity& entity = population[*id] = population.fresh(*id, handle, type, kept_in_world(kept.feet));
  entity.state.body.velocity = kept.velocity;
  entity.state.look = kept.look;
  entity.owner = kept.owner;
  entity.steps = steps_from(population.kinds()[type].type, kept.fields);
  if (kept.despawn_ms != 0)
    entity.despawn_at =
        context.tick + context.ticks_for(static_cast<double>(kept.despawn_ms - context.progress.time_ms) / 1000);
  population.settle(*id);
}

void restore_entities(const Context& context, const Entries& entries, Population& population) {
  entries.scan(key_on(Shelf::entities), {}, [&](const std::string& key, const std::string& value) {
    restore_entity(context, Handle{number_in(key, 1)}, value, population);
    return true;
  });
}

}  // namespace worldhold::sim
