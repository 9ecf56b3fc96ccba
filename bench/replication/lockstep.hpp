#pragma once

#include <memory>
#include <vector>
#include "bot_client.hpp"
#include "gateway.hpp"
#include "runner.hpp"
#include "worldhold/dial/udp_session.hpp"
#include "worldhold/testing/support.hpp"
#include "worldhold/world/world.hpp"

namespace worldhold::bench {

/// Where runner number `index` starts in the 100 m square, and how it goes on.
std::pair<SpawnOffset, app::bots::Runner> crowd_member(std::uint32_t index);

struct LockstepOptions {
  std::uint32_t players = 0;
  bool sockets = true;  // Or else payloads are handed over, unsealed.
  double loss_percent = 2;
  std::optional<std::uint32_t> idle_entities;  // Over 2 km by 2 km. With a number, even 0, the world has a game.
};

/// What some ticks have cost and shown.
struct Tally {
  double ticks = 0, bytes = 0;
  double tick_seconds = 0, sim_seconds = 0, edge_seconds = 0;  // The second is the first with storage.
  double seconds() const { return sim_seconds + edge_seconds; }
  // Of the few that run the whole client.
  double watched_bytes = 0, updates = 0, in_range = 0, seen = 0;
  std::vector<double> near_ages, mid_ages, far_ages;  // In ticks.
};

/// A real world, edge and gateway, and their clients, taking turns on one thread and a made-up clock. So the server's
/// CPU time can be counted for more players than the machine could run at speed.
class Lockstep final : private edge::Transport {
 public:
  explicit Lockstep(const LockstepOptions& options);
  void run(int ticks, Tally& tally);
  const Frame& frame() const { return frame_; }

 private:
  struct Player {
    app::bots::Runner runner;
    std::unique_ptr<app::bots::BotClient> client;
    std::optional<dial::UdpSession> session;
    std::vector<Buffer> arrived;
  };

  MutableBytes begin(edge::ClientId) override { return room_; }
  void finish(edge::ClientId client, std::size_t size) override;
  void close(edge::ClientId, std::string_view reason) override { throw std::runtime_error(std::string(reason)); }
  void add_player();
  void tick_server(Tally& tally);
  void tick_player(edge::ClientId index, Tally& tally);
  void inspect(const client::Client& client, Tally& tally) const;

  LockstepOptions options_;
  testing::TempFolder folder_;
  std::unique_ptr<World> world_;
  std::unique_ptr<edge::Edge> edge_;
  std::unique_ptr<net::WebSockets> websockets_;
  netcode::Authority authority_{1, netcode::random_key()};
  Address address_;
  std::unique_ptr<server::Gateway> gateway_;
  std::vector<Player> players_;
  Random random_{1};
  Instant now_{std::chrono::hours(1)};
  Frame frame_;
  dial::UdpScratch scratch_;
  Buffer room_ = Buffer(protocol::payload_bytes_max);
  /// Without sockets, each payload with its client and size in front.
  Buffer sent_, replies_;
};

}  // namespace worldhold::bench
