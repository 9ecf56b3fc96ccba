// The C functions for what a game adds: actions, world-wide state, entity types and fields.
#include "c_text.hpp"
#include "handle.hpp"

using namespace worldhold;

uint32_t wh_act(wh_client* client, const char* name, const char* const* arguments, size_t count) {
  std::vector<std::string> texts;
  for (size_t i = 0; i < count; ++i) texts.push_back(sdk::text_or_empty(arguments[i]));
  const auto request =
      client->core().act(sdk::text_or_empty(name), std::move(texts), client->session.look(), wh_client::now());
  return client->check(request) ? *request : 0;
}

const char* wh_fact(wh_client* client, const char* key) {
  const auto fact = client->core().facts().find(sdk::text_or_empty(key));
  return fact == client->core().facts().end() ? "" : fact->second.c_str();
}

bool wh_get_entity_type(wh_client* client, uint32_t id, wh_entity_type* type) {
  const std::vector<EntityType>& types = client->core().entities().types();
  if (id >= types.size()) return false;
  const EntityType& found = types[id];
  *type = {found.name.c_str(), static_cast<float>(found.width_m), static_cast<float>(found.height_m), found.rgb,
           static_cast<uint32_t>(found.fields.size())};
  return true;
}

const char* wh_field_name(wh_client* client, uint32_t type, uint32_t index) {
  const std::vector<EntityType>& types = client->core().entities().types();
  return type < types.size() && index < types[type].fields.size() ? types[type].fields[index].name.c_str() : nullptr;
}

const double* wh_entity_fields(wh_client* client, uint32_t id, size_t* count) {
  client->fields = client->core().fields_of(EntityId{id});
  *count = client->fields.size();
  return client->fields.data();
}
