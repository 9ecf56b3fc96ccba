#pragma once

#include <deque>
#include <map>

#include "worldhold/client/client.hpp"
#include "worldhold/server/edge_wiring.hpp"
#include "worldhold/testing/faulty_link.hpp"
#include "worldhold/testing/support.hpp"

namespace worldhold::simulator {

struct Faults {
  testing::LinkFaults link;
  double slow_storage_percent = 0;  // Of ticks on which the journal and the store do nothing.
  double slow_archive_percent = 0;  // Likewise for the answers to the edge's queries.
  double slow_edge_percent = 0;     // Of frames that the edge gets only merged into a later one.
};

struct Player {
  Player(std::string player_name, SpawnOffset start, bool thin, std::uint64_t seed)
      : name(std::move(player_name)), spawn(start), client({thin}), down(seed), up(~seed) {}

  std::string name;
  SpawnOffset spawn;
  client::Client client;
  testing::FaultyLink down, up;
  std::optional<edge::ClientId> connection;
  Input input;
  std::vector<client::Event> events;
  Handle handle{};

  template <class Event>
  std::vector<Event> all() const {
    std::vector<Event> found;
    for (const client::Event& event : events) {
      if (const auto* wanted = std::get_if<Event>(&event)) found.push_back(*wanted);
    }
    return found;
  }
};

/// The real world, with its real files, the real edge and real clients, on one thread, a made-up clock and a seeded
/// network.
class Simulator : private edge::Transport {
 public:
  /// `lua` is the main.lua of a game, if there is to be one.
  Simulator(std::uint64_t seed, const Settings& settings, std::string lua = {}, std::filesystem::path record = {});

  Player& add_player(SpawnOffset spawn, bool thin = false);
  void connect(Player& player);
  void disconnect(Player& player);
  /// Loses all that the server has not committed, and every connection.
  void crash();

  void tick();
  void ticks(int count);

  Instant now() const { return now_; }
  Tick last_tick() const { return frame_.tick; }
  World& world() { return *world_; }
  const std::vector<EntityState>& avatars() const { return frame_.avatars; }
  /// Where the entity was on a recent tick; null if it was not in the world.
  const protocol::FinePos* was_at(EntityId entity, Tick tick) const;

  Random random;
  Faults faults;
  std::deque<Player> players;
  std::vector<std::string> log;
  int chunks_read = 0;  // For the edge.

 private:
  MutableBytes begin(edge::ClientId /*client*/) override { return room_; }
  void finish(edge::ClientId client, std::size_t size) override;
  void close(edge::ClientId client, std::string_view reason) override;

  void open();
  void tick_server();
  void tick_player(Player& player);

  testing::TempFolder folder_;
  std::string lua_;
  std::filesystem::path record_;
  std::unique_ptr<World> world_;
  std::unique_ptr<edge::Edge> edge_;
  std::map<edge::ClientId, Player*> connected_;
  Instant now_{std::chrono::hours(1)};
  Frame frame_;
  std::optional<Frame> held_back_;
  std::deque<edge::ArchiveAnswer> answers_;
  std::map<std::pair<Tick, EntityId>, protocol::FinePos> history_;
  Buffer room_ = Buffer(protocol::payload_bytes_max);
};

}  // namespace worldhold::simulator
