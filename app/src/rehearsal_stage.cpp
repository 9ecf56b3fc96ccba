#include "rehearsal_stage.hpp"
#include <fmt/core.h>
#include <cmath>

namespace worldhold::app {
namespace {

/// Enough for a request that has to wait for storage.
constexpr int settling_ticks = 5;

}  // namespace

RehearsalStage::~RehearsalStage() {
  world_.reset();
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

Result<void> RehearsalStage::reset() {
  world_.reset();
  std::error_code told_below;
  std::filesystem::remove_all(folder_ / "world", told_below);
  calls_.clear();
  time_ms_ = OpenOptions().manual_time_ms;
  Settings settings = settings_for_game({.kind = TerrainKind::flat});
  settings.http_origins = {std::string(any_origin)};
  // A test does at once what a player would take a while for.
  settings.limits.edit_burst = 1'000'000;
  return World::create(folder_ / "world", settings).and_then([this] { return open(); });
}

Result<void> RehearsalStage::restart() {
  const auto restarted = world_->close().and_then([this] { return open(); });
  // A test could catch an error, and go on without a world.
  ensure(restarted.has_value(), restarted ? "" : restarted.error().message.c_str());
  return {};
}

Result<void> RehearsalStage::open() {
  actors_.clear();
  commands_.clear();
  const auto log = [this](std::string_view line) {
    line.starts_with(fault_in_log) ? static_cast<void>(faults_.emplace_back(line)) : fmt::print(stderr, "{}\n", line);
  };
  auto opened = World::open(folder_ / "world", {.manual_seed = 1, .manual_time_ms = time_ms_, .log = log});
  if (!opened) return fail(opened.error());
  world_ = std::move(*opened);
  return rules::load_game(source_)
      .and_then([this](std::unique_ptr<Game> game) { return world_->install(std::move(game)); })
      .map([this] {
        for (int i = 0; i < settling_ticks; ++i) tick();
      });
}

void RehearsalStage::tick() {
  for (auto& [handle, actor] : actors_) {
    if (actor.entity) commands_.steering.push_back({actor.session, *actor.entity, ++actor.sequence, actor.input});
  }
  time_ms_ += 1000 / world_->settings().motion.ticks_per_second;
  world_->tick(commands_, frame_);
  world_->pump();
  take(frame_);
}

void RehearsalStage::take(const Frame& frame) {
  for (auto& [handle, actor] : actors_) {
    if (actor.session == SessionId{}) continue;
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
    } else if (const auto done = world_->administer(errand); !done) {
      faults_.push_back(done.error().message);
    }
  }
}

void RehearsalStage::wait(double seconds) {
  const double ticks = std::round(std::clamp(seconds, 0.0, 1e6) * world_->settings().motion.ticks_per_second);
  for (auto left = static_cast<std::int64_t>(ticks); left > 0; --left) tick();
}

Result<RehearsalStage::Actor*> RehearsalStage::online(Handle player) {
  Actor& actor = actors_[player];
  return actor.entity ? Result<Actor*>(&actor) : fail(Errc::not_found, actor.why_offline);
}

Result<void> RehearsalStage::await(Actor& actor) {
  for (actor.outcome.reset(); !actor.outcome && actor.entity;) tick();
  if (!actor.outcome) return fail(Errc::not_found, actor.why_offline);
  if (actor.outcome->refusal == Refusal::none) return {};
  return fail(Errc::denied,
              actor.outcome->reason.empty() ? std::string(describe(actor.outcome->refusal)) : actor.outcome->reason);
}

Result<Handle> RehearsalStage::join(const std::string& name) {
  return world_->sign_in_guest(name, "the secret of every test", {}).and_then([this](const Identity& who) {
    const Handle player = handle_of(who.avatar != AvatarId{} ? who.avatar : static_cast<AvatarId>(who.account));
    Actor& actor = actors_[player] = {SessionId{++last_session_}};
    commands_.joins.push_back({actor.session, who});
    while (!actor.entity && actor.session != SessionId{}) tick();
    for (int i = 0; i < settling_ticks; ++i) tick();
    return online(player).map([player](Actor*) { return player; });
  });
}

Result<void> RehearsalStage::leave(Handle player) {
  return online(player).map([this](Actor* actor) {
    commands_.leaves.push_back(std::exchange(*actor, {}).session);
    for (int i = 0; i < settling_ticks; ++i) tick();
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
    commands_.edits.push_back({actor->session, 1, pos, material});
    return await(*actor);
  });
}

Result<void> RehearsalStage::use_items(Handle player, ItemAction action) {
  return online(player).and_then([&](Actor* actor) {
    action.key = static_cast<std::uint64_t>(time_ms_);
    commands_.items.push_back({actor->session, 1, std::move(action)});
    return await(*actor);
  });
}

Result<void> RehearsalStage::act(Handle player, std::string name, std::vector<std::string> arguments) {
  return online(player).and_then([&](Actor* actor) {
    commands_.acts.push_back(
        {actor->session, 1, frame_.tick, actor->input.look, std::move(name), std::move(arguments)});
    return await(*actor);
  });
}

Result<void> RehearsalStage::say(Handle player, std::string text) {
  return online(player).map([&](Actor* actor) {
    commands_.chat.push_back({actor->session, std::move(text)});
    // A player may say one line a second.
    wait(1);
  });
}

void RehearsalStage::answer(WebReply reply) {
  commands_.replies.push_back(std::move(reply));
  for (int i = 0; i < settling_ticks; ++i) tick();
}

}  // namespace worldhold::app
