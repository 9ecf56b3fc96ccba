#include "worldhold/cluster/registry.hpp"

#include <gmock/gmock.h>

#include "worldhold/testing/engines.hpp"

namespace worldhold::cluster {
namespace {

TEST(Registry, Takes255Servers) {
  const auto database = testing::must(sql::Database::postgres(testing::PostgresSchema().url));
  testing::must(Registry::create(*database, NodeId{}, 10));
  const Registry registry = testing::must(Registry::open(database));
  for (int server = 0; server < 255; ++server) testing::must(registry.join({}));
  EXPECT_THAT(testing::message_of(registry.join({})), ::testing::HasSubstr("at most 255 servers"));
}

}  // namespace
}  // namespace worldhold::cluster
