#include "simulator.hpp"
#include <gtest/gtest.h>
#include "worldhold/rules/rules.hpp"

namespace worldhold::simulator {

using testing::must;

Simulator::Simulator(std::uint64_t seed, const Settings& settings, std::string lua, std::filesystem::path record,
                     Cluster cluster)
    : random(seed),
      sites(std::max<std::size_t>(cluster.roles.size(), 1)),
      lua_(std::move(lua)),
      record_(std::move(record)),
      cluster_(std::move(cluster)) {
  must(World::create(folder_.path(), settings));
  for (std::size_t server = 0; server < sites.size(); ++server) start(server);
}

void Simulator::start(std::size_t server, Duration skew) {
  const auto time_ms = OpenOptions().manual_time_ms + (now_ + skew).time_since_epoch() / std::chrono::milliseconds(1);
  OpenOptions options{.manual_seed = random.next(),
                      .manual_time_ms = time_ms,
                      .log = [this](std::string_view line) { log.emplace_back(line); },
                      .record = std::exchange(record_, {})};
  if (!cluster_.roles.empty())
    options.cluster = {.role = cluster_.roles[server],
                       .exchange = this,
                       .let_others_run = [this] { tick(); },
                       .checkered = cluster_.checkered};
  sites[server].reset();
  auto world = must(World::open(folder_.path(), options));
  if (!lua_.empty()) must(world->install(must(rules::load_game(rules::pack_source({{"main.lua", lua_}})))));
  sites[server] = std::make_unique<Site>(std::move(world), now_);
}

void Simulator::stop(std::size_t server) {
  sites[server]->disconnect_all();
  must(sites[server]->world->close());
  sites[server].reset();
}

void Simulator::crash() { start(0); }

Site& Simulator::site() const {
  return **std::find_if(sites.begin(), sites.end(), [](const auto& each) { return each != nullptr; });
}

Player& Simulator::add_player(SpawnOffset spawn, bool thin) {
  connect(players.emplace_back("player" + std::to_string(players.size()), spawn, thin, random.next()));
  return players.back();
}

void Simulator::connect(Player& player) {
  std::vector<Site*> open;
  for (const auto& each : sites) {
    if (each && !each->frozen && each->world->takes_clients()) open.push_back(each.get());
  }
  if (!open.empty())
    open[open.size() == 1 ? 0 : random.below(static_cast<std::uint32_t>(open.size()))]->connect(player);
}

void Simulator::disconnect(Player& player) {
  if (player.connection) player.site->disconnect(player);
}

void Simulator::carry(const std::string& from, const std::string& to, const Buffer& message) {
  const auto is_cut = [this](const std::string& subject) {
    return cut_off.contains(static_cast<NodeId>(std::stoul(subject.substr(subject.rfind('.') + 1))));
  };
  if (is_cut(from) || is_cut(to)) return;
  testing::FaultyLink& link = bus_.try_emplace(to, random.next()).first->second;
  link.faults = faults.bus;
  link.send(message, now_);
}

void Simulator::tick() {
  now_ += Duration(std::chrono::seconds(1)) / world().settings().motion.ticks_per_second;
  for (const auto& each : sites) {
    for (auto& [subject, link] : bus_)
      link.deliver(now_, [this, to = subject](Bytes message) { deliver(to, message); });
    if (each && !each->frozen) each->tick(random, faults);
  }
  for (Player& player : players) tick_player(player);
}

void Simulator::ticks(int count) {
  for (int i = 0; i < count; ++i) tick();
}

void Simulator::tick_player(Player& player) {
  player.down.faults = player.up.faults = faults.link;
  if (player.connection && !player.site->frozen) {
    player.down.deliver(now_, [&](Bytes payload) { EXPECT_TRUE(player.client.receive(payload, now_)); });
    player.client.steer(player.input);
    player.up.send(Bytes(room_).first(player.client.transmit(room_, now_)), now_);
    player.up.deliver(now_, [&](Bytes payload) { player.site->receive(player, payload); });
  }
  while (auto event = player.client.poll_event()) player.events.push_back(std::move(*event));
}

const protocol::FinePos* Simulator::was_at(EntityId entity, Tick tick) const {
  const auto found = site().history.find({tick, entity});
  return found == site().history.end() ? nullptr : &found->second;
}

}  // namespace worldhold::simulator
