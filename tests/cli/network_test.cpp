#include <atomic>
#include <map>
#include <nlohmann/json.hpp>
#include "c_player.hpp"
#include "served.hpp"
#include "worldhold/net/address.hpp"
#include "worldhold/net/udp.hpp"
#include "worldhold/testing/faulty_link.hpp"

namespace worldhold {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;

/// Stands between clients and a server on loopback, as a bad network does.
class LossyRelay {
 public:
  explicit LossyRelay(const testing::LinkFaults& faults) : faults_(faults) {}

  std::string address() const { return net::to_string(front_.local_address()); }
  void start(const Address& server) {
    thread_ = std::jthread([this, server](const std::stop_token& stop) {
      for (; !stop.stop_requested(); std::this_thread::sleep_for(2ms)) pump(server, std::chrono::steady_clock::now());
    });
  }
  /// The server sees every client at a new address from now on.
  std::atomic<bool> renumber = false;

 private:
  struct Flow {
    Address client;
    net::UdpSocket back;
    testing::FaultyLink up, down;
  };

  void pump(const Address& server, Instant now) {
    const bool moves = renumber.exchange(false);
    for (const Datagram& datagram : front_.receive(room_)) {
      auto flow = flows_.find(datagram.peer.port);
      if (flow == flows_.end()) {
        flow = flows_
                   .emplace(datagram.peer.port,
                            Flow{datagram.peer, testing::must(net::UdpSocket::connect(server)),
                                 testing::FaultyLink(flows_.size()), testing::FaultyLink(~flows_.size())})
                   .first;
        flow->second.up.faults = flow->second.down.faults = faults_;
      }
      flow->second.up.send(datagram.bytes(), now);
    }
    for (auto& [port, flow] : flows_) {
      if (moves) flow.back = testing::must(net::UdpSocket::connect(server));
      for (const Datagram& datagram : flow.back.receive(room_)) flow.down.send(datagram.bytes(), now);
      pass(flow.up, flow.back, server, now);
      pass(flow.down, front_, flow.client, now);
    }
  }

  void pass(testing::FaultyLink& link, net::UdpSocket& socket, const Address& to, Instant now) {
    link.deliver(now, [&](Bytes bytes) {
      Datagram& datagram = batch_.add(to);
      datagram.size = static_cast<std::uint16_t>(bytes.size());
      std::copy(bytes.begin(), bytes.end(), datagram.data.begin());
    });
    socket.send(batch_);
  }

  testing::LinkFaults faults_;
  net::UdpSocket front_ = testing::must(net::UdpSocket::bind(Address::v4({127, 0, 0, 1}, 0)));
  std::map<std::uint16_t, Flow> flows_;
  std::vector<Datagram> room_{net::udp_batch_size};
  DatagramBatch batch_;
  std::jthread thread_;
};

using Network = ServedTest;

TEST_F(Network, PlayersBehindABadRelayPlayAndResumeAtANewAddress) {
  LossyRelay relay({30, 5, 130ms, 40ms, 64'000});
  ok("worldhold new w --terrain flat && echo 'public_address = \"" + relay.address() +
     "\"\ndatagram_bytes = 576' >>w/worldhold.toml");
  serve();
  relay.start(testing::must(net::parse_address(url.substr(7))));
  CPlayer ann(url, {.name = "ann"}), bob(url, {.name = "bob", .spawn_x = 3});
  const auto both_until = [&](const std::function<bool()>& holds) {
    ann.until([&] {
      wh_update(bob.client);
      return holds();
    });
  };
  const auto others_of = [](const CPlayer& player) {
    std::size_t count = 0;
    wh_entities(player.client, &count);
    return count;
  };
  const auto state_of = [](const CPlayer& player) {
    wh_status status{};
    wh_get_status(player.client, &status);
    return status.state;
  };
  both_until([&] { return others_of(ann) == 1 && others_of(bob) == 1; });

  relay.renumber = true;
  both_until([&] { return state_of(ann) == WH_RESUMING; });
  both_until([&] { return state_of(ann) == WH_PLAYING && wh_land_complete(ann.client); });
  ASSERT_NE(wh_edit(ann.client, 1, 2, 1, 11), 0);
  both_until([&] {
    return wh_voxel(bob.client, 1, 2, 1) == 11 && state_of(bob) == WH_PLAYING && others_of(ann) == 1 &&
           others_of(bob) == 1;
  });
}

TEST_F(Network, BotsOnANarrowLinkExpectEditsOnlyWithinTheRangeThatIsLeft) {
  LossyRelay relay({.bits_per_second = 128'000});
  ok("worldhold new w --terrain flat && echo 'public_address = \"" + relay.address() + "\"' >>w/worldhold.toml");
  // Edits to an untouched chunk need no fetch, and so show beyond the range too.
  ok("worldhold fill w -200,-1,-200:200,-1,200 dirt");
  serve();
  relay.start(testing::must(net::parse_address(url.substr(7))));
  const auto report =
      nlohmann::json::parse(ok("worldhold bots $URL --count 200 --verify 8 --seconds 4 --scenario build --json"));
  EXPECT_GT(report["edits_saved"], 0);
  EXPECT_EQ(report["edits_missing"], 0);
}

TEST_F(Network, SeveralEdgesShareOneCrowdAtAnyTickRate) {
  for (const char* rate : {"10", "60"}) {
    ok(std::string("rm -rf w; worldhold new w --terrain flat && echo 'edge_threads = 3\nticks_per_second = ") + rate +
       "' >>w/worldhold.toml");
    serve();
    const auto report = nlohmann::json::parse(ok("worldhold bots $URL --count 60 --seconds 2 --scenario build --json"));
    EXPECT_EQ(report["connected"], 60);
    EXPECT_EQ(report["mismatches"], 0);
    EXPECT_GT(report["seen_fraction"], 0.99);
    EXPECT_GT(report["edits_saved"], 0);
    EXPECT_EQ(ok("cat /proc/" + std::to_string(pid) + "/task/*/comm | grep -c '^edge$'"), "3\n");
    EXPECT_THAT(refused("worldhold serve other --listen ${URL#http://}"), HasSubstr("already in use"));
    stop(SIGTERM);
  }
}

TEST_F(Network, AFullServerTellsTheSdkItsPlace) {
  ok("worldhold new w --terrain flat && echo 'players_max = 1' >>w/worldhold.toml");
  serve();
  auto ann = std::make_unique<CPlayer>(url, wh_options{.name = "ann"});
  ann->until([&] { return wh_land_complete(ann->client); });
  CPlayer bob(url, {.name = "bob"});
  wh_status status{};
  bob.until([&] { return wh_get_status(bob.client, &status), status.queue_place == 1; });
  EXPECT_THAT(status.reason, HasSubstr("number 1 in its queue"));
  ann.reset();
  bob.until([&] { return wh_get_status(bob.client, &status), status.state == WH_PLAYING; });
  EXPECT_EQ(status.queue_place, 0);
}

}  // namespace

}  // namespace worldhold
