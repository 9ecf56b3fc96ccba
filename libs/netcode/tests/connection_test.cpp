#include <gmock/gmock.h>

#include "fixture.hpp"

namespace worldhold::netcode {
namespace {

using ::testing::HasSubstr;

constexpr Address here = Address::v4({198, 51, 100, 200}, 1);
constexpr Address elsewhere = Address::v4({198, 51, 100, 200}, 2);

TEST(Netcode, ConnectsAndCarriesPayloads) {
  Rig rig;
  Client client = rig.client(rig.token(7));
  const Received joined = rig.connect(client, here);
  ASSERT_EQ(joined.kind, Kind::connected);
  EXPECT_EQ(text_of(joined.bytes), std::string(256, 7));
  ASSERT_EQ(client.state(), ClientState::connected);
  for (std::size_t size = 1; size <= payload_bytes_max; size += 109) {
    const std::string text(size, 'x');
    EXPECT_EQ(text_of(rig.to_server(rig.payload_from(client, text), here).bytes), text);
    rig.send_payload(joined.slot, text);
    EXPECT_EQ(rig.out.size(), 1);
    EXPECT_EQ(rig.to_client(client), text);
  }
  rig.send_payload(joined.slot, "");
  EXPECT_TRUE(rig.out.empty());
  EXPECT_EQ(rig.dropped(), 0);
}

TEST(Netcode, TheFirstPayloadArrivesThoughTheWelcomeWasLost) {
  Rig rig;
  Client client = rig.client(rig.token());
  rig.step(client, here);
  const Slot slot = rig.to_server(rig.next_from(client), here).slot;
  rig.out.clear();
  rig.send_payload(slot, "hello");
  EXPECT_EQ(rig.to_client(client), "hello");
}

TEST(Netcode, ConnectsThroughHeavyLoss) {
  for (const std::uint64_t seed : testing::seeds(20)) {
    Random random(seed);
    Rig rig;
    Client client = rig.client(rig.token());
    int connections = 0;
    for (int step = 0; step < 600; ++step, rig.now += 50ms) {
      DatagramBatch sent;
      client.update(rig.now, sent);
      for (const Datagram& datagram : sent) {
        while (random.percent(50)) connections += rig.to_server(datagram, here).kind == Kind::connected;
      }
      ASSERT_TRUE(rig.server.update(rig.now, rig.out).empty());
      if (random.percent(50)) rig.out.clear();
      rig.to_client(client);
    }
    EXPECT_EQ(client.state(), ClientState::connected) << "seed " << seed;
    EXPECT_EQ(connections, 1) << "seed " << seed;
  }
}

TEST(Netcode, BadPacketsAreCountedAndHarmNothing) {
  Rig rig;
  Client client = rig.client(rig.token());
  rig.connect(client, here);
  const Datagram good = rig.payload_from(client, "input");
  for (std::size_t bit = 0; bit < good.size * 8U; ++bit) {
    Datagram changed = good;
    changed.data[bit / 8] ^= static_cast<std::uint8_t>(1 << bit % 8);
    ASSERT_EQ(rig.to_server(changed, here).kind, Kind::nothing);
  }
  EXPECT_EQ(rig.dropped(), good.size * 8U);
  EXPECT_GE(rig.dropped(Drop::forged), (good.size - 1) * 8U);
  rig.to_server(good, elsewhere);
  EXPECT_EQ(rig.dropped(Drop::unknown_sender), 1);
  EXPECT_EQ(rig.to_server(good, here).kind, Kind::payload);
  EXPECT_EQ(rig.to_server(good, here).kind, Kind::nothing);
  EXPECT_EQ(rig.dropped(Drop::replayed), 1);
  EXPECT_TRUE(rig.out.empty());
}

TEST(Netcode, StrangersGetNoReplyAndHoldNoMemory) {
  Rig rig;
  Client client = rig.client(rig.token());
  const Datagram request = rig.next_from(client);
  Random random(1);
  for (int i = 0; i < 20'000; ++i) {
    Datagram noise = request;
    if (i % 4 == 0) {
      noise.data[random.below(noise.size)] ^= static_cast<std::uint8_t>(random.between(1, 255));
    } else {
      noise.size = static_cast<std::uint16_t>(random.below(i % 2 == 0 ? 30 : datagram_bytes_max + 1));
      noise.data[0] = static_cast<std::uint8_t>(random.between(1, 255));
    }
    rig.to_server(noise, client_address(i));
  }
  EXPECT_EQ(rig.dropped(), 20'000);
  EXPECT_EQ(rig.server.handshakes(), 0);
  EXPECT_TRUE(rig.out.empty());
  rig.to_server(request, here);
  ASSERT_EQ(rig.out.size(), 1);
  EXPECT_LT(rig.out.back().size, request.size);
}

TEST(Netcode, ATokenServesOneConnection) {
  Rig rig;
  const Buffer token = rig.token();
  Client client = rig.client(token);
  const Datagram request = rig.next_from(client);
  rig.to_server(request, here);
  rig.to_client(client);
  rig.to_server(request, elsewhere);
  EXPECT_THAT(message_of(rig.server.redeem(token, rig.unix_now)), HasSubstr("has been used"));

  const Datagram response = rig.next_from(client);
  rig.server.disconnect(rig.to_server(response, here).slot, rig.out);
  rig.out.clear();
  rig.unix_now += 29;
  rig.to_server(request, here);
  EXPECT_EQ(rig.to_server(response, here).kind, Kind::nothing);
  EXPECT_EQ(rig.dropped(Drop::token_reused), 3);
  rig.unix_now += 1;
  rig.to_server(request, here);
  EXPECT_EQ(rig.dropped(Drop::token_expired), 1);
  EXPECT_TRUE(rig.out.empty());
}

TEST(Netcode, RedeemsAWholeTokenOnce) {
  Rig rig;
  const Buffer token = rig.token(5);
  const auto refusal = [&](const Buffer& bytes) { return message_of(rig.server.redeem(bytes, rig.unix_now)); };
  Buffer without_keys = token;
  std::fill(without_keys.begin() + 1100, without_keys.end(), 0);
  EXPECT_THAT(refusal(without_keys), HasSubstr("not valid"));
  EXPECT_EQ(must(rig.server.redeem(token, rig.unix_now))[0], 5);
  EXPECT_THAT(refusal(token), HasSubstr("has been used"));
  Client client = rig.client(token);
  rig.step(client, here);
  EXPECT_EQ(rig.dropped(Drop::token_reused), 2);

  EXPECT_THAT(refusal(Rig().token()), HasSubstr("not valid"));
  EXPECT_THAT(refusal(rig.token(0, {elsewhere})), HasSubstr("another server"));
  EXPECT_THAT(refusal(issue_token({1, rig.authority.key}, {{server_address}}, rig.unix_now)), HasSubstr("protocol"));
  EXPECT_THAT(message_of(rig.server.redeem(rig.token(), rig.unix_now + 30)), HasSubstr("expired"));
}

TEST(Netcode, AFullServerDeniesAtEitherStep) {
  Rig rig(1);
  Client first = rig.client(rig.token()), overtaken = rig.client(rig.token()), late = rig.client(rig.token());
  rig.step(overtaken, client_address(1));
  rig.connect(first, client_address(2));
  rig.step(overtaken, client_address(1));
  rig.step(late, client_address(3));
  EXPECT_EQ(overtaken.state(), ClientState::denied);
  EXPECT_EQ(late.state(), ClientState::denied);
  EXPECT_EQ(rig.server.clients(), 1);
}

TEST(Netcode, OneClientMoreThanTheDefaultIsDenied) {
  Rig rig(ServerOptions().clients_max);
  for (int i = 0; i <= 65'536; ++i) {
    Client client = rig.client(rig.token());
    rig.step(client, client_address(i));
    if (i < 65'536) rig.step(client, client_address(i));
    ASSERT_EQ(client.state() == ClientState::denied, i == 65'536);
  }
  EXPECT_EQ(rig.server.clients(), 65'536);
}

TEST(Netcode, HandshakesAreBoundedAndExpire) {
  Rig rig(100, ServerOptions().handshakes_max);
  for (int i = 0; i < 16'386; ++i) {
    Client client = rig.client(rig.token());
    rig.step(client, client_address(i));
  }
  EXPECT_EQ(rig.server.handshakes(), 16'384);
  EXPECT_EQ(rig.dropped(Drop::overloaded), 2);
  rig.server.update(rig.now + 11s, rig.out);
  EXPECT_EQ(rig.server.handshakes(), 0);
}

TEST(Netcode, UsedTokensAreBoundedAndExpire) {
  Rig rig;
  for (int i = 0; i < 262'144; ++i) ASSERT_TRUE(rig.server.redeem(rig.token(), rig.unix_now));
  EXPECT_FALSE(rig.server.redeem(rig.token(), rig.unix_now));
  EXPECT_EQ(rig.dropped(Drop::overloaded), 1);
  rig.unix_now += 30;
  EXPECT_TRUE(rig.server.redeem(rig.token(), rig.unix_now));
}

TEST(Netcode, TheClientTriesEachServerAndThenGivesUp) {
  Rig rig;
  DatagramBatch lost;
  Client client = rig.client(rig.token(0, {elsewhere, server_address}));
  Client unanswered = rig.client(rig.token());
  Client slow = rig.client(rig.token(0, std::vector(5, elsewhere)));
  EXPECT_EQ(rig.next_from(client).peer, elsewhere);
  rig.now += 11s;
  EXPECT_EQ(rig.connect(client, here).kind, Kind::connected);
  unanswered.update(rig.now, lost);
  EXPECT_EQ(unanswered.state(), ClientState::request_timed_out);
  client.update(rig.now + 11s, lost);
  EXPECT_EQ(client.state(), ClientState::timed_out);
  slow.update(rig.now + 19s, lost);
  EXPECT_EQ(slow.state(), ClientState::token_expired);
}

TEST(Netcode, EitherSideCanSayGoodbye) {
  Rig rig;
  Client leaving = rig.client(rig.token()), staying = rig.client(rig.token());
  rig.connect(leaving, here);
  rig.connect(staying, elsewhere);
  DatagramBatch goodbyes;
  leaving.disconnect(goodbyes);
  EXPECT_EQ(rig.to_server(goodbyes.back(), here).kind, Kind::disconnected);
  rig.server.disconnect_all(rig.out);
  rig.to_client(staying);
  EXPECT_EQ(staying.state(), ClientState::disconnected);
  EXPECT_EQ(rig.server.clients(), 0);
}

TEST(Netcode, TwentyThousandGetDenseSlotsAndTheSilentTimeOut) {
  constexpr Slot count = 20'000;
  Rig rig;
  std::vector<Client> clients;
  for (Slot i = 0; i < count; ++i) {
    ASSERT_EQ(rig.connect(clients.emplace_back(rig.client(rig.token())), client_address(i)).slot, i);
  }
  rig.now += 9s;
  for (Slot i = 0; i < count; i += 2) rig.to_server(rig.next_from(clients[i]), client_address(i));
  rig.now += 900ms;
  EXPECT_TRUE(rig.server.update(rig.now, rig.out).empty());
  EXPECT_EQ(rig.out.size(), count);

  std::size_t gone = 0;
  for (int step = 0; step < 300; ++step) {
    rig.out.clear();
    const auto slots = rig.server.update(rig.now += 1ms, rig.out);
    ASSERT_LE(slots.size() + rig.out.size(), count / 100) << "one call visits only its share";
    for (const Slot slot : slots) ASSERT_EQ(slot % 2, 1);
    gone += slots.size();
  }
  EXPECT_EQ(gone, count / 2);
  rig.out.clear();
  Client newcomer = rig.client(rig.token());
  EXPECT_EQ(rig.connect(newcomer, here).slot, 1);
}

}  // namespace
}  // namespace worldhold::netcode
