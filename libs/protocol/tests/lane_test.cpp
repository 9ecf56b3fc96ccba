#include "worldhold/protocol/lane.hpp"

#include <gtest/gtest.h>

#include "worldhold/protocol/messages.hpp"
#include "worldhold/testing/faulty_link.hpp"
#include "worldhold/testing/support.hpp"

namespace worldhold::protocol {
namespace {

using namespace std::chrono_literals;

/// A sender and a receiver, with acks going back.
struct LanePair {
  explicit LanePair(std::uint64_t seed) : random(seed), out(seed + 1), back(seed + 2) {}

  void tick(int datagrams) {
    now += 50ms;
    sender.settle(sender_acks.confirmed(), now);
    for (int i = 0; i < datagrams; ++i) {
      Buffer bytes(random.percent(50) ? payload_bytes_max : Acks::header_bytes_max + random.below(300));
      std::uint8_t* at = sender_acks.write_header(bytes.data());
      bytes.resize(sender.write(at, bytes.data() + bytes.size(), sender_acks.last_sent(), now) - bytes.data());
      out.send(bytes, now);
    }
    out.deliver(now, [&](Bytes bytes) {
      ByteReader in(bytes);
      const Acks::Header header = receiver_acks.read_header(in).value();
      if (header.repeated) return;
      if (!in.rest().empty() && in.fixed<Section>() == Section::events) receiver.read(in);
      ASSERT_TRUE(in.finished());
      receiver_acks.accept(header.sequence);
      while (const auto message = receiver.next())
        received.emplace_back(std::get<Say>(decode_client_message(*message).value()).text);
    });
    Buffer ack(Acks::header_bytes_max);
    ack.resize(receiver_acks.write_header(ack.data()) - ack.data());
    back.send(ack, now);
    back.deliver(now, [&](Bytes bytes) {
      ByteReader in(bytes);
      sender_acks.accept(sender_acks.read_header(in).value().sequence);
    });
  }

  Random random;
  Instant now{1h};
  testing::FaultyLink out, back;
  MessagePool pool;
  Acks sender_acks, receiver_acks;
  LaneSender sender{event_lane};
  LaneReceiver receiver{event_lane};
  std::vector<std::string> received;
};

TEST(Lane, DeliversEachMessageOnceAndInOrderOverAnyLink) {
  for (const std::uint64_t seed : testing::seeds(12)) {
    SCOPED_TRACE(seed);
    LanePair pair(seed);
    pair.out.faults =
        pair.back.faults = {.loss_percent = 30, .duplicate_percent = 10, .delay = 20ms * seed, .jitter = 200ms};
    std::vector<std::string> sent;
    for (int tick = 0; tick < 5000 && (tick < 200 || !pair.sender.idle()); ++tick) {
      if (tick < 200) {
        sent.push_back(std::to_string(tick) + std::string(pair.random.below(tick % 50 == 0 ? 200'000 : 60), 'x'));
        pair.sender.push(pair.pool.make<ClientMessage>(Say{sent.back()}));
      }
      pair.tick(8);
    }
    EXPECT_TRUE(pair.received == sent);
    EXPECT_EQ(pair.sender.backlog_bytes(), 0);
    EXPECT_EQ(pair.sender.bytes_in_flight(), 0);
  }
}

TEST(Lane, OutlastsTheSixteenBitsOfASequenceNumber) {
  LanePair pair(1);
  for (int tick = 0; tick < 5000; ++tick) {
    pair.sender.push(pair.pool.make<ClientMessage>(Say{"x"}));
    pair.tick(16);
  }
  EXPECT_GT(pair.sender_acks.confirmed().newest, 70'000);
  EXPECT_EQ(pair.received.size(), 5000);
}

bool takes_segment(LaneReceiver& receiver, std::uint32_t offset, const Buffer& contents) {
  Buffer bytes;
  ByteWriter out(bytes);
  out.fixed(offset);
  out.fixed(static_cast<std::uint16_t>(contents.size()));
  out.raw(contents);
  ByteReader in(bytes);
  receiver.read(in);
  return in.ok();
}

TEST(Lane, HoldsNothingBeyondItsWindowOrItsLargestMessage) {
  LaneReceiver receiver(request_lane);
  EXPECT_FALSE(takes_segment(receiver, request_lane.window_bytes, {1}));
  EXPECT_TRUE(takes_segment(receiver, 0, {0xff, 0x7f}));
  EXPECT_FALSE(receiver.next());
  EXPECT_TRUE(receiver.broken());
}

TEST(Acks, RefusesAnAckForWhatWasNeverSent) {
  const Buffer header{1, 0, 1, 0, 0};
  ByteReader in(header);
  EXPECT_FALSE(Acks().read_header(in));
}

}  // namespace
}  // namespace worldhold::protocol
