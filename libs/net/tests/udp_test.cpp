#include <thread>

#include "fixture.hpp"
#include "worldhold/net/waiter.hpp"

namespace worldhold::net {
namespace {

void add_text(DatagramBatch& batch, const Address& to, std::string_view text) {
  Datagram& datagram = batch.add(to);
  datagram.size = static_cast<std::uint16_t>(text.copy(reinterpret_cast<char*>(datagram.data.data()), text.size()));
}

std::vector<Datagram> await_datagrams(UdpSocket& socket, std::size_t count) {
  Waiter waiter = must(Waiter::create());
  std::vector<Datagram> all(count);
  const Instant deadline = std::chrono::steady_clock::now() + 30s;
  for (std::span<Datagram> room = all; !room.empty(); room = room.subspan(socket.receive(room).size())) {
    if (std::chrono::steady_clock::now() > deadline) throw std::runtime_error("datagrams are missing");
    waiter.wait({socket.descriptor()}, 1s);
  }
  return all;
}

void expect_round_trip(UdpSocket& server, const Address& address) {
  UdpSocket client = must(UdpSocket::connect(address));
  DatagramBatch batch;
  for (int i = 0; i < 100; ++i) add_text(batch, {}, std::to_string(i));
  client.send(batch);
  for (const Datagram& datagram : await_datagrams(server, 100)) {
    EXPECT_EQ(datagram.peer, client.local_address());
    add_text(batch, datagram.peer, text_of(datagram.bytes()));
  }
  server.send(batch);
  int sum = 0;
  for (const Datagram& datagram : await_datagrams(client, 100)) {
    EXPECT_EQ(datagram.peer, address);
    sum += std::stoi(std::string(text_of(datagram.bytes())));
  }
  EXPECT_EQ(sum, 4950);
  EXPECT_EQ(client.counts().bytes_sent, 190);
  EXPECT_EQ(client.counts().bytes_received, 190);
}

TEST(NetAddress, IsReadAndWritten) {
  for (const char* text : {"127.0.0.1:0", "0.0.0.0:65535", "[::1]:80", "[2001:db8::7]:7000"}) {
    EXPECT_EQ(to_string(must(resolve(text))), text);
  }
  EXPECT_EQ(to_string(must(resolve("localhost:1"))), "127.0.0.1:1");
  EXPECT_TRUE(must(resolve("[::1]:1")).is_loopback());
  EXPECT_FALSE(must(resolve("[2001:db8::1]:1")).is_loopback());
  for (const char* text : {"7000", ":7000", "[::1]", "http://localhost:80"}) {
    EXPECT_THAT(message_of(resolve(text)), HasSubstr("HOST:PORT"));
  }
  for (const char* text : {"127.0.0.1:65536", "127.0.0.1:", "127.0.0.1:-1", "127.0.0.1:80x"}) {
    EXPECT_THAT(message_of(resolve(text)), HasSubstr("0 to 65535"));
  }
  EXPECT_THAT(message_of(resolve("::1:80")), HasSubstr("brackets"));
}

TEST(NetUdp, CarriesBatchesOverIPv4) {
  Port port = must(bind_port(any_loopback_port));
  expect_round_trip(port.udp, port.address);
}

TEST(NetUdp, CarriesBatchesOverIPv6) {
  Result<Port> port = bind_port(must(resolve("[::1]:0")));
  if (!port) GTEST_SKIP() << port.error().message;
  expect_round_trip(port->udp, port->address);
}

TEST(NetUdp, AFailedDatagramDoesNotStopTheRest) {
  Port sender = must(bind_port(any_loopback_port)), receiver = must(bind_port(any_loopback_port));
  DatagramBatch batch;
  // The kernel refuses port 0.
  for (int i = 0; i < 150; ++i) add_text(batch, i % 3 == 1 ? receiver.address : any_loopback_port, "x");
  sender.udp.send(batch);
  EXPECT_TRUE(batch.empty());
  EXPECT_EQ(sender.udp.counts().send_failures, 100);
  EXPECT_EQ(await_datagrams(receiver.udp, 50).back().size, 1);
}

TEST(NetUdp, AnOversizedDatagramArrivesEmpty) {
  Port port = must(bind_port(any_loopback_port));
  const UdpSocket client = must(UdpSocket::connect(port.address));
  const Buffer big(datagram_bytes_max + 1, 1);
  ASSERT_EQ(::send(client.descriptor(), big.data(), big.size(), 0), big.size());
  EXPECT_EQ(await_datagrams(port.udp, 1)[0].size, 0);
}

TEST(NetPort, IsNeverShared) {
  Port port = must(bind_port(any_loopback_port));
  const std::string number = std::to_string(port.address.port);
  EXPECT_THAT(message_of(bind_port(port.address)), HasSubstr("UDP port " + number + " is already in use"));
  port.udp = must(UdpSocket::bind(any_loopback_port));
  EXPECT_THAT(message_of(bind_port(port.address)), HasSubstr("TCP port " + number + " is already in use"));
}

TEST(NetPort, IsFreeWhileTheLastServersConnectionsLinger) {
  auto site = std::make_unique<Site>(std::vector<HttpRoute>{});
  const Address address = site->port.address;
  RawClient client(address);
  ASSERT_THAT(client.send("GET / HTTP/1.1\r\n\r\n").read_until("path\n"), StartsWith("HTTP/1.1 404"));
  site.reset();
  EXPECT_EQ(must(bind_port(address)).address, address);
}

TEST(NetWaiter, WakesOnceOrTimesOut) {
  Waiter waiter = must(Waiter::create());
  const std::jthread other([&] { waiter.wake(); });
  EXPECT_TRUE(waiter.wait({}, 60s));
  EXPECT_FALSE(waiter.wait({}, 1ms));
  EXPECT_FALSE(waiter.wait({}, -1s));
}

}  // namespace
}  // namespace worldhold::net
