#include "c_player.hpp"
#include "served.hpp"
#include "worldhold/voxel/material.hpp"

namespace worldhold {
namespace {

/// Any lamp claims one and the same plot, and digging any lamp ends that claim.
class ClaimRollback : public ServedTest {
 protected:
  void SetUp() override {
    ok("mkdir g");
    std::ofstream(temp / "g/main.lua") << R"(
      local plot = { x = 100, y = 0, z = 100 }
      on("edited", function(player, pos, before, after)
        if after == "lamp" then claims.add(player, plot, plot) elseif before == "lamp" then claims.remove(plot) end
      end)
      define.action("look", {}, function(player)
        local claim = claims.at(plot)
        message.tell(player, not claim and "free" or claim.owner == player and "Ann's" or "Bob's")
      end))";
    ok("worldhold new w --terrain flat --game g && sed -i '/^free_building/s/false/true/' w/worldhold.toml");
    serve();
    ann.emplace(url, wh_options{.name = "ann"});
    bob.emplace(url, wh_options{.name = "bob"});
  }

  static void edit(std::optional<CPlayer>& player, int x, std::initializer_list<MaterialId> in_turn) {
    for (const MaterialId material : in_turn) {
      player->until([&] { return wh_edit(player->client, x, 0, 3, material) != 0; });
      player->next(WH_EVENT_EDIT_SAVED);
    }
  }
  std::string after(const std::string& filter) {
    ok("worldhold rollback w --apply " + filter);
    ann->until([&] { return wh_act(ann->client, "look", nullptr, 0) != 0; });
    return ann->next(WH_EVENT_CHAT).text;
  }
  std::string since_now() const { return " --since " + now(); }

  static constexpr MaterialId air = materials::air, lamp = materials::lamp, glass = materials::glass;
  std::optional<CPlayer> ann, bob;
};

TEST_F(ClaimRollback, LeavesAnotherPlayersClaimOfTheSameBoxAndRestoresIt) {
  edit(bob, 0, {lamp, air});
  edit(ann, 2, {lamp});
  EXPECT_EQ(after("--player bob"), "Ann's");
  EXPECT_EQ(after("--player bob --action dig"), "Ann's");
  edit(bob, 2, {air});
  EXPECT_EQ(after("--player bob"), "Ann's");
}

TEST_F(ClaimRollback, TakesAMoveBackAndThenTheClaim) {
  edit(ann, 2, {lamp});
  const std::string moved = since_now();
  edit(ann, 2, {air});
  edit(ann, 3, {lamp});
  EXPECT_EQ(after("--player ann" + moved), "Ann's");
  EXPECT_EQ(after("--player ann"), "free");
}

TEST_F(ClaimRollback, GoesByTimeAndNotByPlaceAndOnlyOnce) {
  edit(ann, 1, {lamp});
  edit(ann, 4, {lamp, air});
  EXPECT_EQ(after("--player ann"), "free");
  EXPECT_EQ(after("--player ann"), "free");
}

TEST_F(ClaimRollback, FindsNothingInPartOfWhatIsUndone) {
  edit(bob, 1, {glass});
  edit(ann, 1, {air, lamp});
  const std::string placed = since_now();
  edit(ann, 1, {air});
  EXPECT_EQ(after("--player ann"), "free");
  EXPECT_EQ(after("--player ann" + placed), "free");
  EXPECT_EQ(ok("worldhold get w 1,0,3"), "glass\n");
}

// A crash between the voxels and the claims leaves the same state.
TEST_F(ClaimRollback, RestoresAClaimWhoseVoxelIsBackAlready) {
  edit(ann, -2, {lamp});
  edit(bob, -2, {air});
  edit(bob, -3, {lamp});
  EXPECT_EQ(after("--player bob --box -2,0,3:-2,0,3"), "Bob's");
  edit(bob, -3, {air});
  EXPECT_EQ(after("--player bob --box -2,0,3:-2,0,3"), "Ann's");
}

TEST_F(ClaimRollback, IsNotUndoneWhereTheVoxelHasBeenBuiltOn) {
  edit(bob, 0, {lamp});
  EXPECT_EQ(after("--player bob"), "free");
  edit(ann, 0, {glass});
  EXPECT_EQ(after("--undo 1"), "free");
}

TEST_F(ClaimRollback, SparesTheClaimWithAChestThatStays) {
  edit(ann, 0, {lamp});
  const std::string placed = since_now();
  edit(ann, 0, {air});
  ok("worldhold fill w 0,0,3:0,0,3 chest");
  const std::string filled = now();
  ok("worldhold items give w 0,0,3 coin 1");
  EXPECT_EQ(after("--until " + filled + placed), "free");
  EXPECT_EQ(ok("worldhold get w 0,0,3"), "chest\n");
}

}  // namespace
}  // namespace worldhold
