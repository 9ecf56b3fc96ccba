#include "rehearsal_stage.hpp"
#include <fmt/core.h>
#include <cmath>

namespace worldhold::app {
namespace {

/// Enough for a request that has to wait for storage.
constexpr int settling_ticks = 5;

}  // namespace

RehearsalStage::~RehearsalStage() {
  servers_.clear();
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

Result<void> RehearsalStage::reset() {
  for (Server& server : servers_) server = {};
  std::error_code told_below;
  std::filesystem::remove_all(folder_ / "world", told_below);
  calls_.clear();
  time_ms_ = OpenOptions().manual_time_ms;
  Settings settings = settings_for_game({.kind = TerrainKind::flat});
  settings.http_origins = {std::string(any_origin)};
  // A test does at once what a player would take a while for.
  settings.limits.edit_burst = 1'000'000;
  settings.region_metres = 2;
  return World::create(folder_ / "world", settings).and_then([this] { return open(); });
}

Result<void> RehearsalStage::restart() {
  Result<void> restarted;
  for (Server& server : servers_) {
    restarted = restarted.and_then([&] { return server.world->close(); });
    server = {};
  }
  restarted = restarted.and_then([this] { return open(); });
  // A test could catch an error, and go on without a world.
  ensure(restarted.has_value(), restarted ? "" : restarted.error().message.c_str());
  return {};
}

Result<void> RehearsalStage::open() {
  actors_.clear();
  const auto log = [this](std::string_view line) {
    line.starts_with(fault_in_log) ? static_cast<void>(faults_.emplace_back(line)) : fmt::print(stderr, "{}\n", line);
  };
  OpenOptions options{.manual_seed = 1, .manual_time_ms = time_ms_, .log = log};
  if (servers_.size() > 1)
    options.cluster = {.exchange = &exchange_, .let_others_run = [this] { tick(); }, .checkered = true};
  for (Server& server : servers_) {
    auto opened = World::open(folder_ / "world", options);
    if (!opened) return fail(opened.error());
    server.world = std::move(*opened);
    if (auto installed = rules::load_game(source_).and_then(
            [&](std::unique_ptr<Game> game) { return server.world->install(std::move(game)); });
        !installed)
      return installed;
  }
  settle();
  return {};
}

void RehearsalStage::settle() {
  for (int i = 0; i < settling_ticks; ++i) tick();
  spread();
}

void RehearsalStage::spread() {
  for (int i = 0; i < settling_ticks && servers_.size() > 1; ++i) tick();
}

Result<void> RehearsalStage::run(const Script& script) {
  bool changes = false;
  auto ran = servers_.front().world->run([&](Scene& scene) {
    script(scene);
    changes = scene.has_changes();
  });
  if (changes) spread();
  return ran;
}

void RehearsalStage::tick() {
  for (auto& [handle, actor] : actors_) {
    if (actor.entity)
      commands_of(actor).steering.push_back({actor.session, *actor.entity, ++actor.sequence, actor.input});
  }
  time_ms_ += 1000 / MotionRules().ticks_per_second;
  for (Server& server : servers_) {
    if (!server.world) continue;
    server.world->tick(server.commands, server.frame);
    server.world->pump();
    take(server);
  }
}

void RehearsalStage::take(Server& server) {
  const Frame& frame = server.frame;
  for (auto& [handle, actor] : actors_) {
    if (actor.session == SessionId{} || &servers_[actor.server] != &server) continue;
    for (const Joined& joined : frame.joined) {
      if (joined.session == actor.session) actor.entity = joined.entity;
    }
    for (const Said& said : frame.chat) {
      if (said.to == SessionId{} || said.to == actor.session)
        actor.chat.push_back(said.name.empty() ? said.text : said.name + ": " + said.text);
    }
    for (const Outcome& outcome : frame.outcomes) {
      if (outcome.session == actor.session) actor.outcome = outcome;
    }
    for (const Ended& ended : frame.ended) {
      if (ended.session == actor.session) actor = {.why_offline = ended.reason};
    }
  }
  for (const Errand& errand : frame.errands) {
    if (!errand.is_admin) {
      calls_.push_back(errand);
    } else if (const auto done = server.world->administer(errand); !done) {
      faults_.push_back(done.error().message);
    }
  }
}

void RehearsalStage::wait(double seconds) {
  const double ticks = std::round(std::clamp(seconds, 0.0, 1e6) * MotionRules().ticks_per_second);
  for (auto left = static_cast<std::int64_t>(ticks); left > 0; --left) tick();
}

Result<RehearsalStage::Actor*> RehearsalStage::online(Handle player) {
  Actor& actor = actors_[player];
  return actor.entity ? Result<Actor*>(&actor) : fail(Errc::not_found, actor.why_offline);
}

Result<void> RehearsalStage::await(Actor& actor) {
  for (actor.outcome.reset(); !actor.outcome && actor.entity;) tick();
  spread();
  if (!actor.outcome) return fail(Errc::not_found, actor.why_offline);
  if (actor.outcome->refusal == Refusal::none) return {};
  return fail(Errc::denied,
              actor.outcome->reason.empty() ? std::string(describe(actor.outcome->refusal)) : actor.outcome->reason);
}

Result<Handle> RehearsalStage::join(const std::string& name) {
  return servers_.front()
      .world->sign_in_guest(name, "the secret of every test", {})
      .and_then([this](const Identity& who) {
        const Handle player = handle_of(who.avatar != AvatarId{} ? who.avatar : static_cast<AvatarId>(who.account));
        const std::size_t server = ++last_session_ % servers_.size();
        Actor& actor = actors_[player] = {session_at(servers_[server].world->node(), 0, last_session_), server};
        commands_of(actor).joins.push_back({actor.session, who});
        while (!actor.entity && actor.session != SessionId{}) tick();
        settle();
        return online(player).map([player](Actor*) { return player; });
      });
}

Result<void> RehearsalStage::leave(Handle player) {
  return online(player).map([this](Actor* actor) {
    commands_of(*actor).leaves.push_back(actor->session);
    *actor = {};
    settle();
  });
}

Result<void> RehearsalStage::steer(Handle player, std::optional<Look> look, std::int8_t forward) {
  return online(player).map([&](Actor* actor) {
    actor->input = {.forward = forward, .look = look.value_or(actor->input.look)};
    tick();
  });
}

Result<void> RehearsalStage::edit(Handle player, VoxelPos pos, MaterialId material) {
  return online(player).and_then([&](Actor* actor) {
    commands_of(*actor).edits.push_back({actor->session, 1, pos, material});
    return await(*actor);
  });
}

Result<void> RehearsalStage::use_items(Handle player, ItemAction action) {
  return online(player).and_then([&](Actor* actor) {
    action.key = static_cast<std::uint64_t>(time_ms_);
    commands_of(*actor).items.push_back({actor->session, 1, std::move(action)});
    return await(*actor);
  });
}

Result<void> RehearsalStage::act(Handle player, std::string name, std::vector<std::string> arguments) {
  return online(player).and_then([&](Actor* actor) {
    commands_of(*actor).acts.push_back({actor->session, 1, servers_[actor->server].frame.tick, actor->input.look,
                                        std::move(name), std::move(arguments)});
    return await(*actor);
  });
}

Result<void> RehearsalStage::say(Handle player, std::string text) {
  return online(player).map([&](Actor* actor) {
    commands_of(*actor).chat.push_back({actor->session, std::move(text)});
    // A player may say one line a second.
    wait(1);
  });
}

void RehearsalStage::answer(WebReply reply) {
  servers_.front().commands.replies.push_back(std::move(reply));
  settle();
}

}  // namespace worldhold::app
