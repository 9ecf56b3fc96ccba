#include <cmath>
#include "blueprint.hpp"
#include "call.hpp"
#include "json_values.hpp"

namespace worldhold::rules {
namespace {

constexpr std::size_t keys_at_once_max = 1000;

void emit(Call& call) {
  const Value options = call[3];
  options.allow_only({"to", "at", "radius", "reliable"});
  Notice notice{.name = call[1].string(), .data = call[2].json(), .reliable = options["reliable"].boolean_or(true)};
  const Value to = options["to"], at = options["at"], radius = options["radius"];
  if (at.given() || radius.given()) {
    notice.at = at.voxel();
    notice.audience = radius.given() ? Notice::Audience::radius : Notice::Audience::watchers;
    notice.radius_m = static_cast<std::uint32_t>(std::clamp<double>(std::ceil(radius.number_or(0)), 0, world_limit));
  }
  if (to.given()) notice.audience = Notice::Audience::player;
  call.scene().emit(std::move(notice), to.given() ? to.player() : Handle{});
}

void start_timer(Call& call) {
  if (call.vm.blueprint != nullptr && !call.vm.blueprint->timers.contains(call[1].text()))
    call[1].reject("a name that define.timer was given");
  call.give(std::string_view(call.scene().start_timer(call[2].number(), call[1].string(), call[3].json())));
}

void send_request(Call& call) {
  const Value options = call[2];
  options.allow_only({"method", "headers", "body", "reply", "data"});
  const Value body = options["body"], reply = options["reply"];
  if (reply.given() && call.vm.blueprint != nullptr && !call.vm.blueprint->replies.contains(reply.text()))
    reply.reject("a name that define.reply was given");
  Errand errand{.method = options["method"].string_or(body.given() ? "POST" : "GET"),
                .url = call[1].string(),
                .body = body.string_or(""),
                .reply_to = reply.string_or(""),
                .data = options["data"].json()};
  options["headers"].for_each_pair(
      [&](const std::string& name, Value value) { errand.fields.emplace_back(name, value.text()); });
  call.vm.charge(10'000);
  call.scene().call(std::move(errand));
}

constexpr Function of_state[] = {
    {"store.get", "key: string", "any", "What is stored under the key, or nil.",
     [](Call& call) { call.give_json(call.scene().stored(call[1].text())); }},
    {"store.set", "key: string, value: any", "", "Stores a copy of up to 64 KB for good; nil erases it.",
     [](Call& call) { call.scene().store(call[1].text(), call[2].json()); }},
    {"store.keys", "prefix: string, after?: string", "string[]", "The first 1,000 keys that start so, in order.",
     [](Call& call) {
       const std::vector<std::string> keys = call.scene().keys(call[1].text(), call[2].string_or(""), keys_at_once_max);
       call.give(std::vector<std::string_view>(keys.begin(), keys.end()));
     }},
    {"facts.get", "key: string", "any", "A piece of world-wide state, or nil.",
     [](Call& call) { call.give_json(call.scene().fact(call[1].text())); }},
    {"facts.set", "key: string, value: any", "",
     "Like `store.set` for up to 1 KB, but every client is told it as JSON, now and at each join.",
     [](Call& call) { call.scene().set_fact(call[1].text(), call[2].json()); }},
    {"timer.start", "name: string, seconds: number, data?: any", "string",
     "Runs that timer once, restart or not, on this handler's player's account.", start_timer},
    {"timer.cancel", "timer: string", "", "Takes what `timer.start` has returned.",
     [](Call& call) { call.scene().cancel_timer(call[1].text()); }},
    {"message.tell", "player: Entity, text: string", "", "A line of chat for one player.",
     [](Call& call) { call.scene().tell(call[1].player(), call[2].string()); }},
    {"message.broadcast", "text: string", "", "A line of chat for all.",
     [](Call& call) { call.scene().tell({}, call[1].string()); }},
    {"message.emit", "name: string, data?: any, audience?: Audience", "",
     "An event for clients, with its data as JSON. Without an audience it goes to everyone.", emit},
    {"players.online", "", "Entity[]", "All of them.", [](Call& call) { call.give(call.scene().players()); }},
    {"players.kick", "player: Entity, reason: string", "", "Ends its session.",
     [](Call& call) { call.scene().kick(call[1].player(), call[2].string()); }},
    {"players.ban", "player: Entity, seconds: number, reason: string", "", "Bans the account of one who is online.",
     [](Call& call) { call.scene().ban(call[1].player(), call[2].number(), call[3].string()); }},
    {"players.mute", "player: Entity, seconds: number", "", "Keeps it out of the chat; 0 ends that.",
     [](Call& call) { call.scene().mute(call[1].player(), call[2].number()); }},
    {"players.set_role", "player: Entity, role: Role", "", "Sets the role of the account of one who is online.",
     [](Call& call) { call.scene().set_role(call[1].player(), static_cast<Role>(call[2].choice(role_names))); }},
    {"http.send", "url: string, options?: HttpOptions", "",
     "Calls one of the setting `http_origins` once this handler is saved, and at most once.", send_request},
    {"json.encode", "value: any", "string", "Data as JSON.",
     [](Call& call) { call.give(std::string_view(call[1].given() ? call[1].json() : "null")); },
     Function::When::always},
    {"json.decode", "text: string", "any", "Nil if it is no JSON.",
     [](Call& call) {
       push_json(call.state, call[1].text()) ? static_cast<void>(++call.results) : call.give(Handle{});
     },
     Function::When::always},
    {"game.refuse", "reason: string", "", "Ends the handler, undoes it, and tells its player why.",
     [](Call& call) { call.scene().refuse(call[1].string()); }},
    {"game.time", "", "number", "Seconds since 1970.",
     [](Call& call) { call.give(static_cast<double>(call.scene().time_ms()) / 1000); }},
    {"game.actor", "", "Entity?", "The player on whose account this handler runs.",
     [](Call& call) { call.give(call.scene().actor()); }},
};

}  // namespace

std::span<const Function> state_functions() { return of_state; }

}  // namespace worldhold::rules
