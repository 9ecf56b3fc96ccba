#pragma once

#include <nlohmann/json.hpp>
#include "arena.hpp"
#include "play.hpp"

namespace worldhold::simulator {

inline constexpr const char* border_rules = R"(
define.entity("cart", { physics = "walking", speed = 8, persistent = true, fields = { cargo = { max = 1000 } } })
for _, kind in ipairs({ "tally", "echo", "receipt" }) do define.item(kind) end
define.action("count", {}, function(player)
  store.set("count", (store.get("count") or 0) + 1)
  items.mint(player, "tally")
  timer.start("echo", 0.3, player)
end)
define.timer("echo", function(player) items.deliver(player, "echo") end)
define.action("load", { "cart: entity" }, function(player, cart)
  entity.set(cart, "cargo", entity.get(cart, "cargo") + 1)
  items.mint(player, "receipt")
end)
define.action("hit", {}, function(player)
  local hit = assert(world.aim(40))
  entity.set(hit.entity, "stamina", entity.get(hit.entity, "stamina") - 1)
end)
define.action("claim", { "x: integer" }, function(player, x)
  return claims.add(player, { x = x, y = -9, z = 500 }, { x = x + 9, y = 9, z = 509 })
end)
)";
inline constexpr TypeId cart = walker + 1;

/// A cluster on flat land. Checkered, its regions of 32 m go to the servers in turn.
class Borderland : public Arena {
 public:
  explicit Borderland(std::uint64_t seed, Cluster cluster = {{ServerRole::all, ServerRole::all}, true},
                      Settings settings = flat())
      : Arena(seed, with_small_regions(std::move(settings)), border_rules, {}, std::move(cluster)) {
    ticks(10);
  }

  /// It stands there, on the server that has the place.
  Player& join(std::size_t server, SpawnOffset spawn) {
    sites[server]->connect(
        players.emplace_back("player" + std::to_string(players.size()), spawn, false, random.next()));
    ticks(30);
    return players.back();
  }

  nlohmann::json admin(const AdminRequest& request) {
    return nlohmann::json::parse(must(body_of(world().admin(request))));
  }
  nlohmann::json avatar_of(const Player& player) {
    return admin({"GET", "/admin/player", {{"name", player.name}}})["avatars"][0];
  }

  std::int64_t held(const std::string& holder, const std::string& kind) {
    const nlohmann::json listed = admin({"GET", "/admin/items", {{"holder", holder}}});
    for (const auto& item : listed["items"]) {
      if (item["kind"] == kind) return item["amount"];
    }
    return 0;
  }

  template <class Count>
  std::uint64_t total(const Count& count) const {
    std::uint64_t sum = 0;
    for (const auto& each : sites) sum += each ? count(each->world->status()) : 0;
    return sum;
  }
  std::uint64_t hand_overs() const {
    return total([](const WorldStatus& status) { return status.hand_overs.all; });
  }
  std::uint64_t running_avatars() const {
    return total([](const WorldStatus& status) { return status.avatars; });
  }

  void expect_clean_audit() { EXPECT_EQ(admin({"GET", "/admin/audit"})["faults"].dump(), "[]"); }

 private:
  static Settings with_small_regions(Settings settings) {
    settings.region_metres = 32;
    return settings;
  }
};

inline constexpr Look east{49152}, west{16384};

template <class Answer>
std::int64_t count_saved(const Player& player) {
  const std::vector<Answer> answers = player.all<Answer>();
  return std::count_if(answers.begin(), answers.end(),
                       [](const Answer& answer) { return answer.refusal == Refusal::none; });
}

}  // namespace worldhold::simulator
