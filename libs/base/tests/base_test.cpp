#include <gmock/gmock.h>

#include "worldhold/base/bytes.hpp"
#include "worldhold/base/error.hpp"
#include "worldhold/base/hash_map.hpp"
#include "worldhold/base/ids.hpp"
#include "worldhold/base/random.hpp"

namespace worldhold {
namespace {

const Buffer saved_fields{0x34, 0x12, 0x7f, 0xac, 0x02, 0x05, 0x02, 'h', 'i', 0x01, 0x09};

TEST(ByteWriter, KeepsItsEncoding) {
  Buffer bytes;
  ByteWriter writer(bytes);
  writer.fixed<std::uint16_t>(0x1234);
  writer.varint(127);
  writer.varint(300);
  writer.zigzag(-3);
  writer.text("hi");
  writer.sized(Buffer{9});
  EXPECT_EQ(bytes, saved_fields);
}

TEST(ByteReader, ReadsSavedBytesAndNoticesEveryCut) {
  for (std::size_t size = 0; size <= saved_fields.size(); ++size) {
    ByteReader reader(Bytes(saved_fields).first(size));
    const auto fields =
        std::tuple{reader.fixed<std::uint16_t>(), reader.varint(), reader.varint(300), reader.zigzag(), reader.text(),
                   reader.sized().size()};
    EXPECT_EQ(reader.finished(), size == saved_fields.size());
    EXPECT_EQ(fields == std::tuple(0x1234, 127U, 300U, -3, "hi", 1U), size == saved_fields.size());
  }
}

TEST(ByteReader, NumbersOfEverySizeComeBack) {
  for (int bits = 0; bits < 64; ++bits) {
    for (const std::uint64_t value : {std::uint64_t{1} << bits, UINT64_MAX >> bits, UINT64_MAX << bits}) {
      Buffer bytes;
      ByteWriter(bytes).varint(value);
      EXPECT_EQ(bytes.size(), (std::bit_width(value) + 6) / 7);
      ByteWriter(bytes).zigzag(static_cast<std::int64_t>(value));
      ByteReader reader(bytes);
      EXPECT_EQ(reader.varint(), value);
      EXPECT_TRUE(reader.ok() && !reader.finished());
      EXPECT_EQ(reader.zigzag(), static_cast<std::int64_t>(value));
      EXPECT_TRUE(reader.finished());
    }
  }
}

TEST(ByteReader, GivesNothingMoreAfterAFailure) {
  const Buffer bytes{11, 1, 1, 1};
  ByteReader bounded(bytes);
  EXPECT_EQ(bounded.varint(10), 0U);
  EXPECT_EQ(bounded.fixed<std::uint8_t>(), 0);
  EXPECT_FALSE(bounded.ok());

  ByteReader overlong(bytes);
  EXPECT_TRUE(overlong.sized().empty());
  EXPECT_FALSE(overlong.ok());
}

TEST(ByteReader, RefusesAVarintOfMoreThan64Bits) {
  for (const std::uint8_t tenth : {0x02, 0x81}) {
    Buffer bytes(9, 0x80);
    bytes.insert(bytes.end(), {tenth, 0});
    ByteReader reader(bytes);
    reader.varint();
    EXPECT_FALSE(reader.ok());
  }
}

TEST(Errors, GainContextAndKeepTheirCode) {
  const Result<int> result = fail("cannot open 'town'", Error{Errc::io, "the disk is full"});
  EXPECT_EQ(result.error().code, Errc::io);
  EXPECT_EQ(result.error().message, "cannot open 'town': the disk is full");
}

TEST(ErrorsDeathTest, ABrokenPromiseNamesItself) {
  EXPECT_DEATH(ensure(false, "pigs stay down"), "expected that pigs stay down .*base_test.cpp");
}

TEST(Random, IsSplitMix64) {
  Random random(0);
  EXPECT_EQ(random.next(), 0xe220a8397b1dcdafU);
  EXPECT_EQ(random.next(), 0x6e789e6aa1b965f4U);
}

TEST(Random, CoversItsRangeEvenly) {
  Random random(1);
  std::array<int, 5> counts{};
  int lucky = 0;
  for (int i = 0; i < 10'000; ++i) {
    ++counts.at(random.between(-2, 2) + 2);
    lucky += random.percent(2.5) ? 1 : 0;
    ASSERT_TRUE(random.percent(100) && !random.percent(0));
  }
  for (const int count : counts) EXPECT_NEAR(count, 2000, 150);
  EXPECT_NEAR(lucky, 250, 60);
}

TEST(HashMap, StaysSmallForKeysThatDifferOnlyInHighBits) {
  HashMap<AccountId, std::uint64_t> map;
  for (std::uint64_t i = 0; i < 5000; ++i) map[AccountId{i << 40}] = i;
  EXPECT_LE(map.bucket_count(), 16384U);
  EXPECT_THAT(find_in(map, AccountId{77ULL << 40}), ::testing::Pointee(77U));
  EXPECT_EQ(find_in(map, AccountId{77}), nullptr);
}

}  // namespace
}  // namespace worldhold
