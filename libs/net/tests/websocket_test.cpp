#include <deque>

#include "fixture.hpp"
#include "worldhold/net/waiter.hpp"
#include "worldhold/net/websocket_client.hpp"
#include "worldhold/net/websockets.hpp"

namespace worldhold::net {
namespace {

/// Plays the edge thread, with a clock that the test moves.
struct Hub {
  explicit Hub(const WebSocketOptions& options = {}) : sockets(must(WebSockets::create(options))) {}

  static std::optional<HttpResponse> check_origin(const HttpRequest& request) {
    if (!find_field(request.headers, "Origin")) return std::nullopt;
    return HttpResponse{403, "foreign origin"};
  }

  void poll() {
    for (const WebSocketEvent& event : sockets->poll(now)) {
      const std::string names[] = {"opened", std::string(text_of(event.message)), "closed"};
      events.push_back(std::to_string(event.id) + " " + names[static_cast<int>(event.kind)]);
    }
  }
  std::string next() {
    const Instant deadline = std::chrono::steady_clock::now() + 30s;
    for (poll(); events.empty(); poll()) {
      if (std::chrono::steady_clock::now() > deadline) throw std::runtime_error("no event came");
      waiter.wait({sockets->descriptor()}, 1s);
    }
    std::string event = events.front();
    events.pop_front();
    return event;
  }

  std::unique_ptr<WebSocketClient> connect() {
    auto client = must(WebSocketClient::connect(site.port.address, "/play"));
    EXPECT_THAT(next(), EndsWith("opened"));
    return client;
  }
  /// With the key and the answer that RFC 6455 gives as its example.
  RawClient connect_raw() {
    RawClient raw(site.port.address);
    raw.send("GET /play HTTP/1.1\r\nHost: h\r\nConnection: keep-alive, Upgrade\r\nUpgrade: WebSocket\r\n");
    raw.send("Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n\r\n");
    EXPECT_THAT(raw.read_until("\r\n\r\n"), HasSubstr("s3pPLMBiTxaQ9kYGzzhZRbK+xOo="));
    EXPECT_THAT(next(), EndsWith("opened"));
    return raw;
  }

  std::unique_ptr<WebSockets> sockets;
  Site site{{{.path = "/play", .guard = check_origin, .websockets = sockets.get()}}};
  Waiter waiter = must(Waiter::create());
  Instant now = Instant{} + 1h;
  std::deque<std::string> events;
};

/// A short frame with a mask of zeros.
std::string raw_frame(int first, const std::string& payload) {
  return std::string{static_cast<char>(first), static_cast<char>(0x80 | payload.size()), 0, 0, 0, 0} + payload;
}

TEST(NetWebSocket, CarriesMessagesOfEveryLengthForm) {
  Hub hub({.message_bytes_max = 70'000, .queue_bytes_max = 100'000});
  auto client = hub.connect();
  EXPECT_TRUE(hub.sockets->peer(0).is_loopback());
  EXPECT_EQ(client->receive(1ms).error().code, Errc::unavailable);
  for (const std::size_t size : {0, 1, 125, 126, 2048, 65'535, 65'536, 70'000}) {
    std::string text(size, 0);
    std::iota(text.begin(), text.end(), 'a');
    must(client->send(bytes_of(text)));
    EXPECT_TRUE(hub.next() == "0 " + text) << size;
    hub.sockets->send(0, bytes_of(text));
    Result<Buffer> reply = client->receive(1ms);
    for (; !reply && reply.error().code == Errc::unavailable; reply = client->receive(1ms)) hub.poll();
    EXPECT_TRUE(text_of(must(reply)) == text) << size;
  }
  client.reset();
  EXPECT_EQ(hub.next(), "0 closed");
  client = hub.connect();
  must(client->send(bytes_of("again")));
  EXPECT_EQ(hub.next(), "0 again");
}

TEST(NetWebSocket, TheGuardDecidesWhoIsUpgraded) {
  const Hub hub;
  EXPECT_THAT(
      message_of(WebSocketClient::connect(hub.site.port.address, "/play", {{"Origin", "http://other.invalid"}})),
      HasSubstr("403: foreign origin"));
  EXPECT_EQ(hub.site.get("/play").status, 426);
}

TEST(NetWebSocket, JoinsFragmentsThatTrickleInAroundAPing) {
  Hub hub;
  RawClient raw = hub.connect_raw();
  for (const char byte : raw_frame(0x02, "ab") + raw_frame(0x89, "hi") + raw_frame(0x00, "") + raw_frame(0x80, "c")) {
    raw.send({&byte, 1});
    hub.poll();
  }
  EXPECT_EQ(hub.next(), "0 abc");
  raw.send(raw_frame(0x82, "x") + raw_frame(0x88, "") + raw_frame(0x82, "late"));
  EXPECT_EQ(hub.next(), "0 x");
  EXPECT_EQ(hub.next(), "0 closed");
  EXPECT_EQ(raw.read_until(), "\x8a\x02hi\x88\x02\x03\xe8");
  EXPECT_TRUE(hub.events.empty());
}

TEST(NetWebSocket, BadFramesCloseWithTheReason) {
  Hub hub({.message_bytes_max = 5});
  for (const auto& [bytes, reason] : Fields{{raw_frame(0x81, "text"), "must be binary"},
                                            {"\x82\x01x", "malformed"},
                                            {raw_frame(0xc2, "x"), "malformed"},
                                            {raw_frame(0x09, "x"), "malformed"},
                                            {raw_frame(0x80, "x"), "out of order"},
                                            {"\x82\xff\xff\xff\xff\xff\xff\xff\xff\xff", "too long"},
                                            {raw_frame(0x02, "abc") + raw_frame(0x80, "def"), "too long"}}) {
    RawClient raw = hub.connect_raw();
    raw.send(bytes);
    EXPECT_THAT(hub.next(), EndsWith("closed"));
    EXPECT_THAT(raw.read_until(), EndsWith(reason));
  }
}

TEST(NetWebSocket, APeerThatStopsReadingBacksUpAndIsThenDropped) {
  Hub hub;
  const auto client = hub.connect();
  const Buffer message(1200, 7);
  int sent = 0;
  for (; !hub.sockets->backed_up(0) && sent < 1000; ++sent) hub.sockets->send(0, message);
  ASSERT_TRUE(hub.sockets->backed_up(0));
  for (; sent > 0; hub.poll()) sent -= client->receive(1ms) == message;
  EXPECT_FALSE(hub.sockets->backed_up(0));
  for (int i = 0; i < 50'000; ++i) hub.sockets->send(0, message);
  EXPECT_EQ(hub.next(), "0 closed");
}

TEST(NetWebSocket, PeersHearWhyTheyAreClosed) {
  Hub hub({.connections_max = 3});
  const auto silent = hub.connect(), kicked = hub.connect(), staying = hub.connect();
  RawClient extra(hub.site.port.address);
  extra.send("GET /play HTTP/1.1\r\nConnection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n");
  extra.send("Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n");
  hub.waiter.wait({hub.sockets->descriptor()}, 30s);
  hub.poll();
  EXPECT_THAT(extra.read_until(), EndsWith("the server is full"));

  hub.sockets->close(1, std::string(122, 'x') + "é");
  EXPECT_EQ(hub.next(), "1 closed");
  EXPECT_THAT(message_of(kicked->receive()), EndsWith(": " + std::string(122, 'x')));

  must(staying->send(bytes_of("token")));
  EXPECT_EQ(hub.next(), "2 token");
  hub.now += 6s;
  EXPECT_EQ(hub.next(), "0 closed");
  EXPECT_THAT(message_of(silent->receive()), EndsWith("no message came in time"));
  EXPECT_TRUE(hub.events.empty());

  hub.site.server.reset();
  hub.sockets.reset();
  EXPECT_THAT(message_of(staying->receive()), EndsWith("the server is stopping"));
}

}  // namespace
}  // namespace worldhold::net
