#pragma once

#include <map>
#include "worldhold/rules/testing.hpp"
#include "worldhold/world/world.hpp"

namespace worldhold::app {

/// A real world in a temporary folder, on a made-up clock, with the test in place of its clients.
class RehearsalStage final : public rules::TestStage {
 public:
  /// With `borders` it is a cluster of two servers, which have every other square of 2 m.
  RehearsalStage(Buffer source, std::filesystem::path folder, bool borders)
      : source_(std::move(source)), folder_(std::move(folder)), servers_(borders ? 2 : 1) {}
  ~RehearsalStage() override;

  Result<void> reset() override;
  Result<void> restart() override;
  Result<void> run(const Script& script) override;
  void wait(double seconds) override;

  Result<Handle> join(const std::string& name) override;
  Result<void> leave(Handle player) override;
  Result<void> steer(Handle player, std::optional<Look> look, std::int8_t forward) override;
  Result<void> edit(Handle player, VoxelPos pos, MaterialId material) override;
  Result<void> use_items(Handle player, ItemAction action) override;
  Result<void> act(Handle player, std::string name, std::vector<std::string> arguments) override;
  Result<void> say(Handle player, std::string text) override;

  std::vector<std::string> take_chat(Handle player) override { return std::exchange(actors_[player].chat, {}); }
  std::vector<Errand> take_calls() override { return std::exchange(calls_, {}); }
  std::vector<std::string> take_faults() override { return std::exchange(faults_, {}); }
  void answer(WebReply reply) override;

 private:
  struct Actor {
    SessionId session{};  // 0 while offline.
    std::size_t server = 0;
    std::optional<EntityId> entity;
    std::uint32_t sequence = 0;
    Input input;
    std::vector<std::string> chat;
    std::optional<Outcome> outcome;
    std::string why_offline = "that player is not online";
  };

  struct Server {
    std::unique_ptr<World> world;
    Commands commands;
    Frame frame;
  };

  Result<void> open();
  void settle();
  /// Lets what one server has done reach the other.
  void spread();
  Commands& commands_of(const Actor& actor) { return servers_[actor.server].commands; }
  void tick();
  void take(Server& server);
  Result<Actor*> online(Handle player);
  Result<void> await(Actor& actor);

  Buffer source_;
  std::filesystem::path folder_;
  cluster::LocalExchange exchange_;
  std::vector<Server> servers_;
  std::map<Handle, Actor> actors_;
  std::uint32_t last_session_ = 0;
  std::int64_t time_ms_ = 0;
  std::vector<Errand> calls_;
  std::vector<std::string> faults_;
};

}  // namespace worldhold::app
