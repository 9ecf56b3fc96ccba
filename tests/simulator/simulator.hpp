#pragma once

#include <set>
#include "site.hpp"

namespace worldhold::simulator {

/// The real world, with its real files, the real edge and real clients, on one thread, a made-up clock and a seeded
/// network. With several servers, they are a cluster.
class Simulator : private cluster::LocalExchange {
 public:
  struct Cluster {
    std::vector<ServerRole> roles;
    bool checkered = false;
  };

  /// `lua` is the main.lua of a game, if there is to be one.
  Simulator(std::uint64_t seed, const Settings& settings, std::string lua = {}, std::filesystem::path record = {},
            Cluster cluster = {{}, false});
  ~Simulator() override { sites.clear(); }

  Player& add_player(SpawnOffset spawn, bool thin = false);
  /// To any server that takes it, if there is one.
  void connect(Player& player);
  static void disconnect(Player& player);

  /// Loses all that the first server has not committed, and every connection.
  void crash();
  /// `skew` sets its clock wrong.
  void start(std::size_t server, Duration skew = {});
  /// As on SIGTERM.
  void stop(std::size_t server);

  void tick();
  void ticks(int count);

  Instant now() const { return now_; }
  World& world() { return *site().world; }
  /// The first that is running.
  Site& site() const;
  Tick last_tick() const { return site().frame.tick; }
  const std::vector<EntityState>& avatars() const { return site().frame.avatars; }
  /// Where the entity was on a recent tick; null if it was not in the world.
  const protocol::FinePos* was_at(EntityId entity, Tick tick) const;

  Random random;
  Faults faults;
  std::deque<Player> players;
  std::vector<std::string> log;
  /// Null while one is down. Resetting one kills it.
  std::vector<std::unique_ptr<Site>> sites;
  /// These neither send nor receive on the bus.
  std::set<NodeId> cut_off;

 private:
  void carry(const std::string& from, const std::string& to, const Buffer& message) override;
  void tick_player(Player& player);

  testing::TempFolder folder_;
  std::string lua_;
  std::filesystem::path record_;
  Cluster cluster_;
  std::map<std::string, testing::FaultyLink> bus_;  // By receiver.
  Instant now_{std::chrono::hours(1)};
  Buffer room_ = Buffer(protocol::payload_bytes_max);
};

}  // namespace worldhold::simulator
