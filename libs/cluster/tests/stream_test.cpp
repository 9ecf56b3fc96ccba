#include "stream.hpp"
#include <gtest/gtest.h>
#include "worldhold/base/fields.hpp"
#include "worldhold/cluster/bus.hpp"
#include "worldhold/testing/faulty_link.hpp"
#include "worldhold/testing/support.hpp"

namespace worldhold::cluster {

namespace {

using namespace std::chrono_literals;

TEST(Stream, DeliversEachLetterOnceAndInOrderAndWhatPassesOnlyBehindIt) {
  for (const std::uint64_t seed : testing::seeds(10)) {
    Random random(seed);
    Stream writer, reader;
    testing::FaultyLink there(seed), back(~seed);
    std::vector<Buffer> sent;
    std::size_t received = 0, passed = 0;
    Instant now;
    for (int tick = 0; tick < 600; ++tick, now += 50ms) {
      there.faults = back.faults =
          tick < 300 ? testing::LinkFaults{tick / 50 == 2 ? 100.0 : 20, 10, 20ms, 120ms} : testing::LinkFaults{};
      Letter letter;
      if (tick < 400) {
        sent.emplace_back(random.percent(2) ? 2'000'000 : 1 + random.below(500), static_cast<std::uint8_t>(tick));
        letter = {{}, sent.back(), {to_bytes(sent.size())}};
        letter.passing.resize(random.percent(2) ? 5 : 1, Buffer(passing_bytes_max));
      }
      writer.write(letter, 1, [&](const Segment& segment) { there.send(to_bytes(segment), now); });
      std::vector<Letter> letters;
      there.deliver(now, [&](Bytes bytes) { reader.read(*from_bytes<Segment>(bytes), {}, letters); });
      for (const Letter& arrived : letters) {
        ASSERT_TRUE(arrived.lasting.empty() || arrived.lasting == sent.at(received++));
        if (const auto written_after =
                arrived.passing.empty() ? std::nullopt : from_bytes<std::size_t>(arrived.passing[0])) {
          ASSERT_EQ(*written_after, received);
          ++passed;
        }
      }
      reader.write({}, 1, [&](const Segment& segment) { back.send(to_bytes(segment), now); });
      back.deliver(now, [&](Bytes bytes) { writer.read(*from_bytes<Segment>(bytes), {}, letters); });
    }
    EXPECT_EQ(received, sent.size());
    EXPECT_GT(passed, 50);
    EXPECT_EQ(writer.unacked_bytes(), 0);
    EXPECT_LE(there.largest, message_bytes_max);
  }
}

}  // namespace

}  // namespace worldhold::cluster
