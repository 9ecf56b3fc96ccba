#include "worldhold/assets/format.hpp"

#include <gmock/gmock.h>

#include "worldhold/assets/request.hpp"
#include "worldhold/base/random.hpp"
#include "worldhold/testing/support.hpp"

namespace worldhold::assets {
namespace {

using ::testing::HasSubstr;
using testing::message_of;
using testing::must;

const std::vector<Entry> sample_entries{
    {"a/one", Entry::Kind::whole, 300, {{1}, 300, 200, 16, 7}},
    {"a/other", Entry::Kind::pieces, 1 << 20, {{2}, 90, 90, 216, 7}},
    {"b", Entry::Kind::whole},
};

Buffer page_of(const std::vector<Entry>& entries) {
  PageWriter writer;
  for (const Entry& entry : entries) writer.add(entry);
  return writer.bytes();
}

Result<std::vector<Entry>> entries_of(Bytes page) {
  std::vector<Entry> entries;
  PageReader reader(page);
  while (const Entry* entry = reader.next()) entries.push_back(*entry);
  return reader.finish().map([&] { return entries; });
}

TEST(AssetFormat, APageHasTheSpecifiedBytes) {
  const std::string zeros(38, '0');
  EXPECT_EQ(to_hex(page_of(sample_entries)), "0005612f6f6e65ac0201" + zeros + "9003070000000000000010" +
                                                 "0d04746865728080405a02" + zeros + "b501" + "00016200");
  EXPECT_EQ(must(entries_of(page_of(sample_entries))), sample_entries);
}

TEST(AssetFormat, NamesOutOfOrderAreRefused) {
  EXPECT_THAT(message_of(entries_of(page_of({{"b"}, {"a"}}))), HasSubstr("malformed"));
  EXPECT_THAT(message_of(entries_of(page_of({{"a"}, {"a"}}))), HasSubstr("malformed"));
}

TEST(AssetFormat, ANewerRootIsRefusedClearly) {
  Buffer bytes = encode_root({.version = 5});
  EXPECT_EQ(must(decode_root(bytes)).version, 5);
  bytes[4] = 2;
  EXPECT_THAT(message_of(decode_root(bytes)), HasSubstr("upgrade"));
  EXPECT_THAT(message_of(decode_root(bytes_of("<html>"))), HasSubstr("not the root"));
}

TEST(AssetFormat, NamesStayInsideTheirFolder) {
  for (const char* name : {"", "/etc", "a/", "a//b", "..", "../a", "a/../../b", "./a", "a\\..\\b", "a\nb"}) {
    EXPECT_FALSE(check_name(name)) << name;
  }
  EXPECT_FALSE(check_name(std::string("a\0b", 3)));
  for (const char* name : {"a", " a b /c ", "..a/b..", ".hidden", "地图/木.png"}) EXPECT_TRUE(check_name(name)) << name;
}

TEST(AssetFormat, WhatDecodesFromDamagedBytesKeepsItsBounds) {
  const Blob blob = sample_entries[0].blob;
  const std::vector<Buffer> originals{page_of(sample_entries), encode_pieces({blob, blob}),
                                      encode_zones({{"a", {1}, 1, 1, blob}, {"b", {0}}}),
                                      encode_ranges({{"a", "b"}, {"c", "d"}})};
  for (const std::uint64_t seed : testing::seeds(5000)) {
    Random random(seed);
    Buffer bytes = originals[seed % originals.size()];
    bytes[random.below(bytes.size())] = static_cast<std::uint8_t>(random.next());
    if (random.percent(30)) bytes.resize(random.below(bytes.size()));

    for (const Entry& entry : entries_of(bytes).value_or(std::vector<Entry>())) {
      ASSERT_LE(entry.blob.stored_size, entry.blob.size);
      ASSERT_LE(entry.blob.size, blob_bytes_max);
    }
    if (const auto pieces = decode_pieces(bytes, 600)) {
      ASSERT_EQ(std::accumulate(pieces->begin(), pieces->end(), 0U, [](auto sum, Blob b) { return sum + b.size; }),
                600);
    }
    const auto zones = decode_zones(bytes).value_or(std::vector<Zone>());
    for (const Zone& zone : zones) ASSERT_THAT(zone.neighbours, ::testing::Each(::testing::Lt(zones.size())));
    for (const NameRange& range : decode_ranges(bytes).value_or(std::vector<NameRange>()))
      ASSERT_LT(range.first, range.end);
  }
}

TEST(Collector, RefusesAnAssetOfOverOneGibibyte) {
  EXPECT_THAT(message_of(Collector({}).begin({.size = (1 << 30) + 1})), HasSubstr("1 GiB"));
}

}  // namespace
}  // namespace worldhold::assets
