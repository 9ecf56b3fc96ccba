#include <gmock/gmock.h>
#include <sodium.h>

#include <set>

#include "fixture.hpp"
#include "wire.hpp"

namespace worldhold::netcode {
namespace {

using ::testing::HasSubstr;

TEST(NetcodeToken, CarriesItsTermsToBothSides) {
  const Rig rig;
  const Address v6{{0x20, 0x01, 0x0d, 0xb8, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 7}, 0x1234};
  const Buffer bytes = rig.token(9, {v6, server_address});
  const Token token = must(parse_token(bytes));
  const OpenedToken opened = must(open_token(rig.authority.key, token.sealed));
  EXPECT_EQ(token.sealed.expires, rig.unix_now + 30);
  EXPECT_EQ(token.terms.servers, (std::vector{v6, server_address}));
  EXPECT_EQ(opened.terms.servers, token.terms.servers);
  EXPECT_EQ(opened.terms.server_to_client, token.terms.server_to_client);
  EXPECT_NE(opened.terms.server_to_client, token.terms.client_to_server);
  EXPECT_EQ(opened.user_data.back(), 9);
  // The standard's layout: the timeout, the count, then the type and little-endian groups of the first address.
  EXPECT_EQ(Buffer(&bytes[1085], &bytes[1098]), (Buffer{10, 0, 0, 0, 2, 0, 0, 0, 2, 0x01, 0x20, 0xb8, 0x0d}));
}

TEST(NetcodeToken, DamageIsNamed) {
  const Rig rig;
  const auto with = [&](std::size_t at, std::uint8_t value) {
    Buffer bytes = rig.token();
    bytes[at] = value;
    return parse_token(bytes);
  };
  EXPECT_THAT(message_of(parse_token(bytes_of("<html>"))), HasSubstr("has 6"));
  EXPECT_THAT(message_of(with(11, '3')), HasSubstr("not a netcode 1.02"));
  EXPECT_THAT(message_of(with(28, 1)), HasSubstr("expires before"));
  EXPECT_THAT(message_of(with(1089, 0)), HasSubstr("list of servers"));
  EXPECT_THAT(message_of(with(1089, 33)), HasSubstr("list of servers"));
  EXPECT_THAT(message_of(with(1093, 3)), HasSubstr("list of servers"));
  EXPECT_THAT(message_of(open_token(rig.authority.key, must(with(36, 1)).sealed)), HasSubstr("changed"));
}

// Long bodies go through OpenSSL, so this also holds the two libraries against each other.
TEST(NetcodePacket, FollowsTheStandardAtEverySize) {
  const Key key = random_key();
  Sealer sealer{key, 0x01fe00};
  Opener opener{key};
  for (std::size_t size = 1; size <= payload_bytes_max; ++size) {
    const std::uint64_t sequence = sealer.sequence;
    const Buffer body(size, static_cast<std::uint8_t>(size));
    Datagram datagram;
    sealer.seal_copy(datagram, 0x0102, PacketType::payload, body);

    const std::uint8_t associated[23] = "NETCODE 1.02\0\x02\x01\0\0\0\0\0\0\x35";
    std::uint8_t nonce[12] = {};
    save(&nonce[4], sequence);
    Buffer expected{0x35, nonce[4], nonce[5], nonce[6]};
    expected.resize(4 + size + 16);
    crypto_aead_chacha20poly1305_ietf_encrypt(&expected[4], nullptr, body.data(), size, associated, 22, nullptr, nonce,
                                              key.data());
    ASSERT_EQ(text_of(datagram.bytes()), text_of(expected)) << size;

    Datagram changed = datagram;
    changed.data[4 + size * 7 % (size + 16)] ^= 1;
    changed.data[changed.size - 1] ^= static_cast<std::uint8_t>(size % 2 * 2);
    ASSERT_FALSE(opener.open(changed, 0x0102, read_header(changed).value())) << size;
    ASSERT_EQ(text_of(opener.open(datagram, 0x0102, read_header(datagram).value()).value()), text_of(body));
  }
}

TEST(NetcodeReplayWindow, AgreesWithASetUpToTheLastSequenceNumber) {
  for (const std::uint64_t seed : testing::seeds(10)) {
    Random random(seed);
    const std::uint64_t base = seed % 2 == 0 ? 0 : UINT64_MAX - 5000;
    ReplayWindow window;
    std::set<std::uint64_t> added;
    for (std::uint32_t step = 0; step < 5000; ++step) {
      const std::uint64_t sequence = base + std::min(step + random.below(random.percent(1) ? 900 : 40), 5000U);
      const bool too_old = !added.empty() && sequence < *added.rbegin() && *added.rbegin() - sequence >= 256;
      ASSERT_EQ(window.seen(sequence), too_old || added.contains(sequence)) << "seed " << seed;
      if (window.seen(sequence)) continue;
      window.add(sequence);
      added.insert(sequence);
    }
  }
}

}  // namespace
}  // namespace worldhold::netcode
