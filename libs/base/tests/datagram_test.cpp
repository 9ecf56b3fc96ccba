#include "worldhold/base/datagram.hpp"

#include <gtest/gtest.h>

namespace worldhold {
namespace {

TEST(Address, TellsLoopbackAndWildcardsInBothFamilies) {
  Address six;
  EXPECT_TRUE(six.is_any() && !six.is_v4() && !six.is_loopback());
  six.ip[15] = 1;
  EXPECT_TRUE(six.is_loopback() && !six.is_any());
  six.ip[12] = 127;
  EXPECT_FALSE(six.is_loopback());
  EXPECT_TRUE(Address::v4({127, 3, 2, 1}, 80).is_loopback());
  EXPECT_FALSE(Address::v4({10, 0, 0, 127}, 80).is_loopback());
  EXPECT_TRUE(Address::v4({}, 80).is_any() && Address::v4({}, 80).is_v4());
}

TEST(DatagramBatch, ReusesItsMemoryAndNotItsContents) {
  DatagramBatch batch;
  const Datagram* first = &batch.add({});
  batch.back().size = 9;
  batch.clear();
  EXPECT_TRUE(batch.empty());
  const Address peer = Address::v4({127, 0, 0, 1}, 7);
  EXPECT_EQ(&batch.add(peer), first);
  EXPECT_TRUE(first->bytes().empty() && first->peer == peer);
  EXPECT_EQ(batch.end() - batch.begin(), 1);
}

}  // namespace
}  // namespace worldhold
