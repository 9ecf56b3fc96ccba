#include <cmath>
#include "worldhold/client/client.hpp"
#include "worldhold/motion/path.hpp"

namespace worldhold::client {
namespace {

constexpr std::size_t unanswered_acts_max = 64;

}  // namespace

// The part of a client that speaks with a game's rules.

Result<std::uint32_t> Client::act(std::string name, std::vector<std::string> arguments, Look look, Instant now) {
  if (body() == nullptr) return fail(Errc::unavailable, "the player is not in the world yet");
  if (session_->acts.size() == unanswered_acts_max)
    return fail(Errc::unavailable, "too many actions are waiting for the server's answer");
  const protocol::Act act{++last_request_, session_->clock.shown(now), look, std::move(name), std::move(arguments)};
  if (!protocol::fits(act))
    return fail(Errc::too_large, "an action has at most 16 arguments, and 512 bytes with its name");
  session_->acts.push_back(act.request);
  session_->connection.send(act);
  return act.request;
}

std::vector<double> Client::fields_of(EntityId id) const {
  const Entity* entity = welcome() && id == welcome()->entity ? entities().own() : entities().find(id);
  if (entity == nullptr || entity->type() >= entities().types().size()) return {};
  const EntityType& type = entities().types()[entity->type()];
  std::vector<double> values(type.fields.size(), NAN);
  if (entity->details) unpack_fields(type, Scope::everyone, entity->details->fields, values);
  if (const Buffer* own = find_in(session_->own_fields, id)) unpack_fields(type, Scope::owner, *own, values);
  return values;
}

void Client::handle(const protocol::EntityTypes& types) {
  session_->entities.apply(types);
  report(TypesChanged{});
}

void Client::handle(const protocol::OwnFields& own) {
  session_->own_fields[own.entity].assign(own.fields.begin(), own.fields.end());
  if (own.fields.empty()) session_->own_fields.erase(own.entity);
}

void Client::handle(const protocol::GameEvent& event) {
  report(Happened{std::string(event.name), std::string(event.data), event.at});
}

void Client::handle(const protocol::Fact& fact) {
  const std::string key(fact.key);
  session_->facts[key] = fact.value;
  if (fact.value.empty()) session_->facts.erase(key);
  report(FactChanged{key, std::string(fact.value)});
}

void Client::handle(const protocol::PathJob& job) {
  // With stale land or edits of its own, an honest client would look like a liar.
  const bool is_sure = in_world(job.from) && in_world(job.to) && world_.predicted().empty() &&
                       world_.overlays().complete(job.from, 2 * path_reach_m);
  session_->connection.send(protocol::PathFound{job.job, is_sure ? find_path(job.from, job.to, world_) : std::nullopt});
}

}  // namespace worldhold::client
