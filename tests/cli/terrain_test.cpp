#include <map>
#include <memory>

#include "c_player.hpp"
#include "served.hpp"
#include "worldhold/base/hash_map.hpp"
#include "worldhold/voxel/levels.hpp"

namespace worldhold {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

/// What an engine would have on its screen.
class Picture {
 public:
  explicit Picture(wh_client* client) : client_(client) { wh_set_horizon(client, 8192); }

  /// True if anything has changed.
  bool update() {
    bool changed = false;
    for (wh_mesh_job job; wh_next_mesh_job(client_, 64, &job); changed = true) {
      const NodePos node{static_cast<std::uint8_t>(job.level), {job.chunk.x, job.chunk.y, job.chunk.z}};
      wh_mesh mesh{};
      EXPECT_TRUE(job.size == 0 || wh_mesher_run(mesher_.get(), job.data, job.size, &mesh));
      drawn.erase(node);
      if (mesh.opaque_quads > 0) drawn[node].assign(mesh.vertices, mesh.vertices + std::size_t{4} * mesh.opaque_quads);
      if (!job.more) expect_whole();
    }
    return changed;
  }

  /// The level at which a material shows, or -1.
  int level_of(MaterialId material) const {
    for (const auto& [node, vertices] : drawn) {
      if (std::any_of(vertices.begin(), vertices.end(), [&](const wh_vertex& v) { return v.material == material; }))
        return node.level;
    }
    return -1;
  }

  HashMap<NodePos, std::vector<wh_vertex>> drawn;

 private:
  /// No two levels overlap, and the flat ground at a few places, once it has shown, is never missing.
  void expect_whole() {
    for (const auto& entry : drawn) {
      for (NodePos above = entry.first; above.level < root_level;) ASSERT_FALSE(drawn.contains(above = above.parent()));
    }
    for (const int x : {0, 3, 9, 30, 100, 200}) {
      bool covered = false;
      for (NodePos node{0, {x, -1, -x / 2}}; node.level <= root_level; node = node.parent())
        covered |= drawn.contains(node);
      ASSERT_TRUE(covered || !was_covered_[x]) << "a hole at chunk " << x;
      was_covered_[x] = covered;
    }
  }

  wh_client* client_;
  std::unique_ptr<wh_mesher, void (*)(wh_mesher*)> mesher_{wh_mesher_create(), wh_mesher_destroy};
  std::map<int, bool> was_covered_;
};

using Terrain = ServedTest;

TEST_F(Terrain, AFarBuildShowsFollowsItsEditsAndOutlivesItsCache) {
  ok("worldhold new w --terrain flat && worldhold fill w 3000,0,0:3100,200,100 brick");
  for (int start = 0; start < 2; ++start) {
    serve();
    CPlayer ann(url, {.name = "ann"});
    Picture picture(ann.client);
    ann.until([&] {
      return picture.update(), picture.level_of(materials::brick) > 0 && picture.drawn.contains({0, {0, -1, 0}});
    });
    const wh_input flight{.forward = 1, .yaw = -1.2F, .buttons = WH_FLY};
    wh_steer(ann.client, &flight);
    ok("worldhold fill w -900,0,0:-860,60,40 planks");
    ann.until([&] { return picture.update(), picture.level_of(materials::planks) > 0; });
    ok("worldhold fill w -900,0,0:-860,60,40 air");
    ann.until([&] { return picture.update(), picture.level_of(materials::planks) < 0; });
    stop(SIGKILL);
    ok("rm -r w/levels");
  }
}

TEST_F(Terrain, ASettingOutOfRangeIsRefusedByNameAndAnyOnceThereAreEdits) {
  ok("worldhold new w --seed 5 && worldhold map w a.png --around 600");
  const auto set = [&](const std::string& name, const std::string& value) {
    ok("sed -i '/^#* *" + name + " =/d' w/worldhold.toml && echo '" + name + " = " + value + "' >>w/worldhold.toml");
  };
  set("terrain_mountain_metres", "401");
  EXPECT_THAT(refused("worldhold info w"), AllOf(HasSubstr("terrain_mountain_metres"), HasSubstr("400")));
  set("terrain_mountain_metres", "0");
  ok("worldhold map w b.png --around 600");
  EXPECT_NE(contents("a.png"), contents("b.png"));

  ok("worldhold fill w 0,99,0:0,99,0 brick");
  set("terrain_mountain_metres", "50");
  EXPECT_THAT(refused("worldhold info w"),
              AllOf(HasSubstr("edits lie on top"), HasSubstr("terrain_mountain_metres = 0")));
  set("terrain_mountain_metres", "0");
  EXPECT_EQ(ok("worldhold get w 0,99,0"), "brick\n");
}

TEST_F(Terrain, AStudiosStructureStandsInTheLandAndIsPinned) {
  ok("worldhold new yard --terrain empty && worldhold fill yard 0,0,0:5,9,5 '#ff00aa' && "
     "worldhold export yard hut.schem --box 0,0,0:5,9,5 && worldhold export yard wall.schem --box 0,0,0:70,9,5");
  ok("worldhold new w --seed 5 && worldhold structure w hut.schem");
  EXPECT_THAT(refused("worldhold structure w wall.schem"), HasSubstr("up to 64"));
  ok("sed -i '/^#* *terrain_structures =/d' w/worldhold.toml && echo 'terrain_structures = { hut = 96 }' "
     ">>w/worldhold.toml");
  ok("worldhold export w land.schem --box -150,0,-150:150,60,150");
  EXPECT_THAT(refused("worldhold structure w hut.schem"), HasSubstr("already"));
  EXPECT_THAT(ok("gzip -dc <land.schem | grep -ac ff00aa"), "1\n");

  ok("worldhold fill w 0,99,0:0,99,0 brick && sed -i 's/hut = 96/hut = 97/' w/worldhold.toml");
  EXPECT_THAT(refused("worldhold info w"), HasSubstr("hut = 96"));
}

}  // namespace
}  // namespace worldhold
