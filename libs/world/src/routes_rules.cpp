#include "json.hpp"
#include "routes.hpp"

namespace worldhold::world {

Reply get_rule_costs(const Services& world, const AdminRequest& /*request*/) {
  GameCosts costs = world.host.look([](const Simulation& simulation) { return simulation.costs(); });
  std::sort(costs.handlers.begin(), costs.handlers.end(),
            [](const auto& a, const auto& b) { return a.seconds > b.seconds; });
  std::vector<std::uint64_t> ids;
  for (const auto& [owner, work] : costs.owners) ids.push_back(value_of(owner));
  return world.accounts.names(ids).map([&](std::map<AvatarId, std::string> names) {
    names[AvatarId{}] = "(the world)";
    Json reply{{"handlers", Json::array()}, {"owners", Json::array()}, {"places", Json::array()}};
    for (const HandlerCost& cost : costs.handlers) {
      reply["handlers"].push_back(
          {{"handler", cost.name}, {"runs", cost.runs}, {"failures", cost.failures}, {"seconds", cost.seconds}});
    }
    for (const auto& [owner, work] : costs.owners)
      reply["owners"].push_back({{"owner", names[owner]}, {"instructions", work}});
    for (const auto& [sector, work] : costs.places)
      reply["places"].push_back({{"box", to_string(voxels_of(sector))}, {"instructions", work}});
    return json_reply(reply);
  });
}

}  // namespace worldhold::world
