#include <gmock/gmock.h>

#include "worldhold/base/random.hpp"
#include "worldhold/protocol/datagram.hpp"
#include "worldhold/protocol/messages.hpp"
#include "worldhold/protocol/near.hpp"
#include "worldhold/protocol/page.hpp"
#include "worldhold/testing/support.hpp"

namespace worldhold::protocol {
namespace {

using ::testing::ElementsAre;

template <class Message>
Buffer encoded(const Message& message) {
  Buffer bytes;
  encode(message, bytes);
  return bytes;
}

Buffer noise(Random& random, std::uint32_t size_max) {
  Buffer bytes(random.below(size_max));
  for (std::uint8_t& byte : bytes) byte = static_cast<std::uint8_t>(random.next() >> random.below(2) * 60);
  return bytes;
}

// A round trip cannot notice that a format has changed.
TEST(Messages, HaveTheDocumentedBytes) {
  EXPECT_THAT(encoded<ClientMessage>(Edit{5, {-1, 2, 300}, 7}), ElementsAre(7, 0, 5, 1, 4, 0xd8, 4, 7));
  EXPECT_THAT(encoded<ClientMessage>(WantChunk{{1, -1, 0}, true}), ElementsAre(5, 1, 2, 1, 0, 1));
  EXPECT_THAT(encoded<ServerMessage>(Chat{"al", "hi"}), ElementsAre(7, 9, 2, 'a', 'l', 2, 'h', 'i'));
  EXPECT_THAT(encoded<ServerMessage>(SectorEdits{{0, 0, -1}, 9, {{63, 0, 4, 1}}, {{200, 3}}}),
              ElementsAre(16, 5, 0, 0, 1, 9, 1, 63, 0, 4, 1, 0, 1, 0xc8, 1, 3, 0));
}

TEST(Messages, AreRefusedWhenCutShortOrOverlongOrOutOfRange) {
  const Buffer whole = encoded<ServerMessage>(Materials{16, {{"#ff9900", {.rgb = 0xff9900}}}});
  const Bytes body = Bytes(whole).subspan(1);
  EXPECT_EQ(std::get<Materials>(decode_server_message(body).value()).materials.at(0).traits.rgb, 0xff9900);
  for (std::size_t size = 0; size < body.size(); ++size) EXPECT_FALSE(decode_server_message(body.first(size)));
  EXPECT_FALSE(decode_client_message(Buffer{2, 1, 0}));
  EXPECT_FALSE(decode_client_message(Buffer{0, 1, 0, 0, 0, 0x80, 0x80, 4}));
  EXPECT_FALSE(decode_client_message(Buffer{99}));
  EXPECT_FALSE(decode_server_message(Buffer{3, 0, 0, 0, 0xff, 0xff, 0xff, 0xff, 0x7f}));
}

TEST(OwnState, SurvivesTheTripAtTheWorldsCorner) {
  constexpr std::int64_t corner = std::int64_t{world_limit} * units_per_metre;
  const OwnState state{4'000'000'000, 77, {{-corner, corner - 1, 5}, {-300, 2, 1}, true}};
  Buffer bytes(64);
  bytes.resize(write_own_state(bytes.data(), state) - bytes.data());
  ByteReader in(bytes);
  EXPECT_EQ(in.fixed<Section>(), Section::state);
  EXPECT_EQ(read_own_state(in), state);
  EXPECT_TRUE(in.finished());
}

TEST(NearRecord, IsExactForAnyViewerInRange) {
  Random random(1);
  for (int i = 0; i < 2000; ++i) {
    const bool is_long = i % 2 == 1;
    const std::int32_t range = (is_long ? near_long_range_m : near_short_range_m) * fine_per_metre;
    const auto anywhere = [&] { return random.between(-(1 << 30) + 2 * range, (1 << 30) - 2 * range); };
    const FinePos viewer{anywhere(), anywhere(), anywhere()};
    const Pose pose{viewer + FinePos{range, -range, random.between(-range, range)},
                    static_cast<std::uint8_t>(random.below(128)), static_cast<std::int8_t>(random.between(-7, 7))};
    const EntityId entity{random.below(1 << entity_id_bits)};
    const NearRecord record = near_record(entity, pose);
    Buffer bytes{static_cast<std::uint8_t>(is_long ? 1 | near_long_flag : 1)};
    ByteWriter(bytes).fixed(record.bits);
    if (is_long) ByteWriter(bytes).fixed(record.extension);
    ByteReader in(bytes);
    const Sighting seen = NearSection(in).at(0, viewer);
    ASSERT_EQ(seen.entity, entity);
    ASSERT_EQ(seen.pose, pose);
  }
}

TEST(Cell, HoldsEveryPoseWithinItsReachToTheStep) {
  Random random(2);
  for (int i = 0; i < 2000; ++i) {
    const Level level = i % 2 == 0 ? Level::mid : Level::far;
    const auto anywhere = [&] { return random.between(-(1 << 30), (1 << 30) - 2); };
    const FinePos inside{anywhere(), anywhere(), anywhere()};
    const Cell cell = Cell::around(inside, level);
    ASSERT_TRUE(cell.reach().contains(inside));
    for (const FinePos pos : {inside, cell.reach().min, cell.reach().max}) {
      ASSERT_TRUE(same_step(cell.unpack(pack_slot({pos}, level, cell.reach().min)).pos, pos, grid_of(level).step_bits));
    }
  }
}

PageState churned(PageState page, Random& random) {
  const int churn_percent = std::array{0, 10, 100}[random.below(3)];
  const int stride = std::array{0, 3, 255}[random.below(3)];
  const SlotPose used = page.cell.level == Level::mid ? ~0U : ~0U >> 1;
  for (int slot = 0; slot < page_slots; ++slot) {
    if (random.percent(churn_percent)) {
      page.occupied = (page.occupied & ~(1U << slot)) | std::uint32_t{random.percent(90)} << slot;
      page.entities[slot] = EntityId{random.below(1 << entity_id_bits)};
    }
    if (random.percent(95))
      page.poses[slot] = (page.poses[slot] + random.between(-stride, stride) * 0x04010301U) & used;
  }
  return page;
}

TEST(Page, AnyChangeDecodesExactlyAndFitsItsBound) {
  for (const std::uint64_t seed : testing::seeds(20)) {
    Random random(seed);
    PageState baseline{.cell = {-70000, 3, 70000, seed % 2 == 0 ? Level::mid : Level::far}};
    for (int i = 0; i < 200; ++i) {
      const PageState page = churned(baseline, random);
      const bool is_keyframe = random.percent(10);
      const std::uint32_t removed =
          is_keyframe ? 0 : random.next() & baseline.occupied & ~page.slots_shared_with(baseline);
      Buffer bytes(2 * page_bytes_max);
      std::uint8_t* body = write_page_head(bytes.data(), UINT32_MAX, 1);
      std::uint8_t* end = write_page(body, page, is_keyframe ? nullptr : &baseline, removed);
      ASSERT_LE(end - bytes.data() + BitWriter::slack_bytes, page_bytes_max);

      ByteReader in(Bytes(body, end));
      ASSERT_EQ(read_page(in, baseline, is_keyframe), removed);
      ASSERT_TRUE(in.finished());
      ASSERT_EQ(baseline.cell, page.cell);
      ASSERT_EQ(baseline.occupied, page.occupied);
      ASSERT_EQ(baseline.slots_shared_with(page), page.occupied);
      for_each_bit(page.occupied, [&](int slot) { ASSERT_EQ(baseline.poses[slot], page.poses[slot]); });
    }
  }
}

TEST(Decoders, RefuseMostNoiseAndSurviveTheRest) {
  Random random(3);
  int refused = 0;
  for (int i = 0; i < 20000; ++i) {
    const Buffer bytes = noise(random, 40);
    refused += decode_server_message(bytes) || decode_client_message(bytes) ? 0 : 1;
    PageState page{.occupied = static_cast<std::uint32_t>(random.next())};
    ByteReader in(bytes);
    read_page(in, page, i % 2 == 0);
    page.cell.unpack(page.poses[0]);
  }
  EXPECT_GT(refused, 19000);
}

}  // namespace
}  // namespace worldhold::protocol
