#include <png.h>

#include <nlohmann/json.hpp>

#include "builders.hpp"
#include "shell.hpp"

namespace worldhold::formats::build {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using Json = nlohmann::json;

class FormatCommands : public ShellTest {
 protected:
  void write(const string& name, const string& bytes) const { std::ofstream(temp / name, std::ios::binary) << bytes; }
  Json json(const string& line) const { return Json::parse(ok(line)); }
  Json census(const string& world) const {
    const Json info = json("worldhold info --json " + world);
    return {{"voxels", info["voxels"]}, {"extent", info["extent"]}, {"kinds", info["kinds"]}, {"top", info["top"]}};
  }
  /// Every voxel from 0,0,0 to these coordinates.
  string voxels(const string& world, int x, int y, int z) const {
    const auto range = [](int last) { return "{0.." + std::to_string(last) + "}"; };
    return ok("bash -c 'printf \"%s\\n\" " + range(x) + "," + range(y) + "," + range(z) + "' | worldhold get " + world +
              " -");
  }
  /// As 0xaarrggbb.
  std::vector<std::uint32_t> pixels(const string& name) const {
    png_image image{.version = PNG_IMAGE_VERSION};
    png_image_begin_read_from_file(&image, (temp / name).c_str());
    image.format = PNG_FORMAT_BGRA;
    std::vector<std::uint32_t> all(std::size_t{image.width} * image.height);
    png_image_finish_read(&image, nullptr, all.data(), 0, nullptr);
    return all;
  }

  const string cube = vox_file(vox_model(2, 2, 2, {0, 0, 0, 1, 1, 1, 1, 216}));
  const string stone = zlib_chunk(modern_chunk({uniform_section(0, "minecraft:stone")}));
};

TEST_F(FormatCommands, ImportMakesAMissingWorldAndASecondBuildSparesTheFirst) {
  write("a.vox", cube);
  EXPECT_THAT(ok("worldhold import w a.vox"), HasSubstr("MagicaVoxel"));
  EXPECT_EQ(json("worldhold info w --json")["terrain"], "hills");
  ok("worldhold import w a.vox");
  EXPECT_EQ(census("w")["top"], Json::parse(R"([["#ee0000", 2], ["#ffffff", 2]])"));
}

TEST_F(FormatCommands, AWorldMadeForImportedLandSpawnsOnIt) {
  write("r.5.-3.mca", region({{33, stone}}));
  ok("worldhold import w r.5.-3.mca");
  EXPECT_EQ(json("worldhold info w --json")["spawn"], Json::parse("[2576, 16, -1520]"));
  EXPECT_EQ(ok("worldhold get w 2576,15,-1520 2576,16,-1520"), "minecraft:stone\nair\n");
}

TEST_F(FormatCommands, AFailedImportOrADryRunChangesNothing) {
  write("r.0.0.mca", region({{0, stone}, {1023, stone.substr(0, 20)}}));
  EXPECT_THAT(refused("worldhold import w r.0.0.mca"), HasSubstr("chunk 31,31 of r.0.0.mca"));
  EXPECT_EQ(json("worldhold import w r.0.0.mca --dry-run --skip-damaged --json")["voxels"], 4096);
  EXPECT_FALSE(exists(temp / "w"));

  ok("worldhold new w --terrain flat");
  refused("worldhold import w r.0.0.mca");
  ok("worldhold import w r.0.0.mca --dry-run --skip-damaged");
  EXPECT_THAT(refused("worldhold import w r.0.0.mca --rotate 45"), HasSubstr("--rotate"));
  EXPECT_THAT(refused("worldhold import w r.0.0.mca --at 1,2"), HasSubstr("--at"));
  EXPECT_EQ(census("w")["voxels"], 0);
  EXPECT_THAT(run("worldhold import w r.0.0.mca --skip-damaged").err, HasSubstr("chunk 31,31"));
  EXPECT_EQ(census("w")["voxels"], 4096);
}

TEST_F(FormatCommands, ExplicitAirClearsTheLandAndAVoxHasNone) {
  write("a.schem", sponge2(sponge_size(2, 1, 1), {"air", "tnt"}, {0, 1}));
  write("a.vox", cube);
  ok("worldhold new w --terrain flat && worldhold import w a.schem --at -5,-40,-5 --rotate -90");
  EXPECT_EQ(ok("worldhold get w -5,-40,-5 -5,-40,-4 -4,-40,-5"), "minecraft:tnt\nair\nstone\n");
  ok("worldhold import w a.vox --at 0,-40,0");
  EXPECT_EQ(ok("worldhold get w 0,-40,1 1,-39,0 0,-40,0"), "#ffffff\n#ee0000\nstone\n");
}

TEST_F(FormatCommands, LandAndBuildsComeBackFromAnExport) {
  Strings names{"minecraft:chest[facing=north]", "default:torch[param2=3]", "default:torch", "#123456"};
  while (names.size() < 200) names.push_back(numbered(names.size()));
  const string chest = list("BlockEntities", {sponge_pos(0, 0, 0) + text("Id", "minecraft:chest")});
  write("a.schem", sponge2(sponge_size(10, 2, 10), names, cycle(200, 200), chest));
  ok("worldhold new w --seed 3 && worldhold import w a.schem --at 27,9,1");
  for (const string format : {"schem", "mts"}) {
    const string said = ok("worldhold export w out." + format + " --box 0,0,0:39,19,11");
    EXPECT_EQ(said.find("Left behind the data of 1") != string::npos, format == "mts");
    ok("worldhold new --terrain flat " + format);
    const Json back = json("worldhold import " + format + " out." + format + " --at 0,0,0 --json");
    EXPECT_EQ(back["voxels_with_data"], format == "schem" ? 1 : 0);
    EXPECT_TRUE(voxels(format, 39, 19, 11) == voxels("w", 39, 19, 11));
  }
}

TEST_F(FormatCommands, AWideVoxExportComesBackFromSeveralModels) {
  ok("worldhold new w --terrain empty && worldhold new back --terrain empty");
  ok("worldhold fill w -301,-1,5:300,0,6 '#102030' && worldhold fill w 7,280,-600:7,280,-600 '#ff0000'");
  ok("worldhold export w out.VOX && worldhold import back out.VOX --at -301,-1,-600");
  EXPECT_EQ(census("back"), census("w"));
  EXPECT_EQ(ok("worldhold get back 7,280,-600 300,0,6"), "#ff0000\n#102030\n");
}

TEST_F(FormatCommands, AVoxExportKeepsEveryVoxelOfMoreThan255Colours) {
  Strings greens;
  for (int i = 0; i < 900; ++i) greens.push_back("#00" + std::to_string(9000 + i));
  write("a.schem", sponge2(sponge_size(30, 1, 30), greens, cycle(900, 900)));
  ok("worldhold new w --terrain empty && worldhold import w a.schem && worldhold export w out.vox");
  const Json back = json("worldhold import none out.vox --dry-run --json");
  EXPECT_EQ(back["voxels"], 900);
  EXPECT_EQ(back["kinds"], 255);
}

TEST_F(FormatCommands, ARefusedExportLeavesNoFile) {
  ok("worldhold new w && mkdir out");
  EXPECT_THAT(refused("worldhold export w out/a.schem"), HasSubstr("--box"));
  EXPECT_THAT(refused("worldhold export w out/a.obj"), HasSubstr(".vox, .schem and .mts"));
  EXPECT_THAT(refused("worldhold export w out/a.mts --box 0,0,0:40000,0,0"), HasSubstr("32767 a side"));
  EXPECT_THAT(refused("worldhold export w out/a.vox --box 0,0,0:99999,99999,99999"), HasSubstr("limit"));
  EXPECT_THAT(refused("worldhold map w out/none/a.png"), AllOf(HasSubstr("none/a.png"), HasSubstr("No such")));
  EXPECT_THAT(refused("ulimit -f 2000; worldhold export w out/a.vox --box 0,-99,0:99,0,99"), HasSubstr("too large"));
  EXPECT_TRUE(is_empty(temp / "out"));
}

TEST_F(FormatCommands, AMapHasNorthAtTheTopShadesSlopesAndFollowsTheUsersTable) {
  ok("worldhold new w --terrain empty && worldhold fill w 0,0,0:3,0,0 '#808080' && worldhold fill w 2,9,0:2,9,0 "
     "'#808080'");
  write("a.schem", sponge2(sponge_size(1, 1, 1), {"tnt"}, {0}));
  write("rules.toml", "['*:tnt']\ncolour = '#0000ff'\n");
  ok("worldhold import w a.schem --at 0,0,1 && worldhold import w a.schem --at 0,0,1 --materials rules.toml");
  EXPECT_THAT(ok("worldhold map w map.png"), HasSubstr("4 x 2 pixels"));
  using ::testing::Gt, ::testing::Lt;
  EXPECT_THAT(pixels("map.png"),
              ::testing::ElementsAre(0xff808080, 0xff808080, Gt(0xff900000), Lt(0xff700000), 0xff0000ff, 0, 0, 0));
}

TEST_F(FormatCommands, AMapOfUntouchedOrVastLandIsBounded) {
  ok("worldhold new w --seed 1 && worldhold map w map.png");
  const auto land = pixels("map.png");
  EXPECT_EQ(land.size(), 512 * 512);
  EXPECT_GE(*std::min_element(land.begin(), land.end()), 0xff000000);
  EXPECT_THAT(ok("worldhold map w map.png --box -30000000,-99,0:30000000,999,0"), HasSubstr("8192 m each"));
}

TEST_F(FormatCommands, SamplesComeBackFromTheirExports) {
  if (!exists(testing::samples_folder())) GTEST_SKIP() << "no samples in " << testing::samples_folder();
  for (const auto& [sample, format] : {std::pair<string, string>{"vox/axes.vox", "vox"},
                                       {"schem/uss-texas.schem", "schem"},
                                       {"mca/1.8-bodiam-castle", "schem"},
                                       {"luanti-sqlite/v29-small", "mts"}}) {
    ok("rm -rf w back && worldhold new w --terrain empty && worldhold new back --terrain empty");
    const Json first = json("worldhold import w --json '" + (testing::samples_folder() / sample).string() + "'");
    ok("worldhold export w out." + format + " && worldhold import back out." + format);
    EXPECT_EQ(census("back"), census("w")) << sample;
    EXPECT_EQ(census("back")["voxels"], first["voxels"]);
  }
}

}  // namespace
}  // namespace worldhold::formats::build
