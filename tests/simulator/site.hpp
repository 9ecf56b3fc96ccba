#pragma once

#include <deque>
#include <map>
#include "worldhold/client/client.hpp"
#include "worldhold/edge/edge.hpp"
#include "worldhold/testing/faulty_link.hpp"
#include "worldhold/testing/support.hpp"
#include "worldhold/world/world.hpp"

namespace worldhold::simulator {
struct Faults {
  testing::LinkFaults link;
  double slow_storage_percent = 0;  // Of ticks on which the journal and the store do nothing.
  double slow_archive_percent = 0;  // Likewise for the answers to the edge's queries.
  double slow_edge_percent = 0;     // Of frames that the edge gets only merged into a later one.
  testing::LinkFaults bus;          // Between a cluster's servers.
};

class Site;

struct Player {
  Player(std::string player_name, SpawnOffset start, bool thin, std::uint64_t seed)
      : name(std::move(player_name)), spawn(start), client({thin}), down(seed), up(~seed) {}

  std::string name;
  SpawnOffset spawn;
  client::Client client;
  testing::FaultyLink down, up;
  Site* site = nullptr;  // Where it was last connected.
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

/// One server: the real world and the real edge, without threads or sockets. Destroying it is a crash.
class Site : private edge::Transport {
 public:
  Site(std::unique_ptr<World> opened, const Instant& now);
  virtual ~Site();

  void connect(Player& player);
  void disconnect(Player& player);
  void disconnect_all();
  void receive(const Player& player, Bytes payload) { edge_.receive(*player.connection, payload); }

  void tick(Random& random, const Faults& faults);

  const std::unique_ptr<World> world;
  Frame frame;
  std::map<std::pair<Tick, EntityId>, protocol::FinePos> history;
  int chunks_read = 0;  // For the edge.
  bool frozen = false;

 private:
  MutableBytes begin(edge::ClientId /*client*/) override { return room_; }
  void finish(edge::ClientId client, std::size_t size) override;
  void close(edge::ClientId client, std::string_view reason) override;

  const Instant& now_;
  edge::Edge edge_;
  std::map<edge::ClientId, Player*> connected_;
  std::optional<Frame> held_back_;
  std::deque<edge::ArchiveAnswer> answers_;
  Buffer room_ = Buffer(protocol::payload_bytes_max);
};

}  // namespace worldhold::simulator
