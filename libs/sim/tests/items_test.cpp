#include <gmock/gmock.h>

#include "rig.hpp"

namespace worldhold::sim {
namespace {

using enum Refusal;
using Refusals = std::vector<Refusal>;

/// Sessions 1 and 2 stand together, each with ten coins and a sword.
class Items : public ::testing::Test, public Rig {
 protected:
  Items() : Rig({.free_building = false, .starting_items = {{"coin", 10}, {"sword", 1, {}, "sharp"}}}) {
    join(1);
    join(2);
  }

  std::int64_t held(std::uint64_t session, const std::string& kind) {
    std::int64_t total = 0;
    for (const Item& item : inventories[session].items) total += item.kind == kind ? item.amount : 0;
    return total;
  }

  Refusals act(std::uint64_t session, ItemAction action) {
    if (action.partner == EntityId{}) action.partner = entities.at(session == 2 ? 1 : 2);
    use(session, std::move(action));
    tick(3);
    return refusals();
  }

  Refusals confirm(std::uint64_t session, std::uint64_t key) {
    return act(session, {ItemVerb::confirm, key, {}, {}, trades[session].mine, trades[session].theirs});
  }

  void offer_sword_for_coins() {
    ASSERT_EQ(act(1, {.verb = ItemVerb::offer, .items = {inventories[1].items[1]}}), Refusals{none});
    ASSERT_EQ(act(2, {.verb = ItemVerb::offer, .items = {{"coin", 4}}}), Refusals{none});
  }
};

TEST_F(Items, ATradeIsOneRecordAndIsSavedOnlyAfterItsCommit) {
  offer_sword_for_coins();
  const std::size_t before = records.size();
  committing = false;
  EXPECT_EQ(confirm(1, 1), Refusals{});
  EXPECT_EQ(held(2, "sword"), 1);
  EXPECT_EQ(confirm(2, 1), Refusals{});
  committing = true;
  tick();
  EXPECT_EQ(refusals(), (Refusals{none, none}));
  EXPECT_EQ(records.size(), before + 1);
  EXPECT_EQ((std::array{held(1, "coin"), held(1, "sword"), held(2, "coin"), held(2, "sword")}),
            (std::array<std::int64_t, 4>{14, 0, 6, 2}));
  EXPECT_EQ(inventories[2].items.back().data, "sharp");
}

TEST_F(Items, AChangedOfferCancelsAConfirmationEvenOneOnItsWay) {
  offer_sword_for_coins();
  const TradeView shown = trades[1];
  confirm(1, 1);
  EXPECT_THAT(act(2, {.verb = ItemVerb::offer, .items = {{"coin", 1}}}), ::testing::Contains(offer_changed));
  EXPECT_EQ(confirm(2, 1), Refusals{});
  EXPECT_EQ(act(1, {ItemVerb::confirm, 2, {}, {}, shown.mine, shown.theirs}), Refusals{offer_changed});
  EXPECT_EQ(held(1, "sword"), 1);
}

TEST_F(Items, GoodsThatHaveGoneOrAPartnerWhoHasLeftMoveNothing) {
  offer_sword_for_coins();
  act(2, {.verb = ItemVerb::discard, .key = 1, .items = {{"coin", 9}}});
  confirm(1, 1);
  EXPECT_EQ(confirm(2, 2), (Refusals{not_enough, not_enough}));
  EXPECT_EQ(held(2, "sword"), 1);

  act(1, {.verb = ItemVerb::offer, .items = {{"coin", 1}}});
  confirm(1, 2);
  commands.leaves.push_back(SessionId{2});
  tick(2);
  EXPECT_EQ(refusals(), Refusals{trade_cancelled});
  EXPECT_EQ(held(1, "coin"), 10);
}

TEST_F(Items, ARepeatedRequestTakesEffectOnceEvenInALaterSession) {
  const ItemAction burn{.verb = ItemVerb::discard, .key = 1, .items = {{"coin", 3}}};
  EXPECT_EQ(act(1, burn), Refusals{none});
  EXPECT_EQ(act(1, burn), Refusals{none});
  commands.leaves.push_back(SessionId{1});
  tick(300);
  ASSERT_EQ(simulation.stats().resident_holders, 1);
  join(3, 1);
  EXPECT_EQ(act(3, burn), Refusals{none});
  EXPECT_EQ(held(3, "coin"), 7);
}

TEST_F(Items, AQuickReturnDoesNotBringBackWhatWasGivenAway) {
  offer_sword_for_coins();
  storing = false;
  confirm(1, 1);
  confirm(2, 1);
  commands.leaves.push_back(SessionId{1});
  tick(300);
  join(3, 1);
  EXPECT_EQ(held(3, "sword"), 0);
}

TEST_F(Items, BadRequestsAreRefusedWhole) {
  for (const std::int64_t amount : {std::int64_t{0}, std::int64_t{-1}, INT64_MIN, INT64_MAX}) {
    EXPECT_EQ(act(1, {.verb = ItemVerb::discard, .key = 1, .items = {{"coin", 1}, {"coin", amount}}}),
              Refusals{bad_amount});
  }
  use(2, {.verb = ItemVerb::offer, .partner = entities.at(2)});
  tick();
  EXPECT_EQ(refusals(), Refusals{same_party});
  EXPECT_EQ(act(1, {ItemVerb::deposit, 1, {}, spawn + VoxelPos{50, 0, 0}, {{"coin", 1}}}), Refusals{out_of_reach});
  EXPECT_EQ(act(1, {ItemVerb::deposit, 1, {}, spawn, {{"coin", 1}}}), Refusals{no_container});
  const auto mint = [&](Item item) {
    return simulation.verdict(simulation.order({.to = AvatarId{1}, .item = std::move(item)}));
  };
  EXPECT_EQ(mint({"scroll", 1, {}, std::string(item_data_bytes_max + 1, 'x')}), bad_item);
  EXPECT_NE(mint({"coin", item_amount_max}), none);
  tick();
  EXPECT_EQ(held(1, "coin"), 10);
}

TEST_F(Items, MiningAndPlacingCommitWithTheirVoxels) {
  const VoxelPos ground = spawn + VoxelPos{2, -1, 2};
  edit(1, ground, materials::air);
  tick(4);
  EXPECT_EQ(held(1, "grass"), 1);
  EXPECT_TRUE(records.back().edits.size() == 1 && !records.back().items.empty());
  edit(1, ground, materials::grass);
  edit(1, ground + VoxelPos{0, 1, 0}, materials::grass);
  tick(4);
  EXPECT_THAT(refusals(), ::testing::UnorderedElementsAre(none, none, not_enough));
  EXPECT_FALSE(stored_voxels.contains(ground + VoxelPos{0, 1, 0}));
}

}  // namespace
}  // namespace worldhold::sim
