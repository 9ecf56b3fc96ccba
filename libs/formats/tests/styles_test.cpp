#include "builders.hpp"
#include "imported.hpp"

namespace worldhold::formats {
namespace {

using Styles = WithFiles;

TEST_F(Styles, GroundHoldsAPlayerAndPlantsAndDoorsDoNot) {
  const MaterialStyles styles;
  for (const char* name :
       {"minecraft:grass_block[snowy=false]", "minecraft:grass", "minecraft:snow", "minecraft:bedrock",
        "default:dirt_with_grass", "minecraft:sea_lantern", "minecraft:bamboo_planks", "mod:odd",
        "minecraft:light_gray_wool", "stairs:stair_cobble", "minecraft:red_mushroom_block"}) {
    EXPECT_TRUE(styles.traits(name).solid && styles.traits(name).opacity == 255) << name;
  }
  for (const char* name :
       {"minecraft:tall_grass", "minecraft:snow[layers=1]", "default:grass_1", "flowers:rose",
        "minecraft:oak_door[half=lower]", "minecraft:wall_torch", "vacuum:vacuum", "minecraft:rail"}) {
    EXPECT_TRUE(!styles.traits(name).solid && styles.traits(name).opacity < 255) << name;
  }
  EXPECT_TRUE(styles.traits("default:water_source").liquid);
  EXPECT_FALSE(styles.traits("minecraft:oak_stairs[waterlogged=true]").liquid);
  EXPECT_EQ(styles.traits("minecraft:wool[data=14]"), styles.traits("minecraft:red_wool"));
  EXPECT_EQ(styles.traits("wool:red"), styles.traits("minecraft:red_wool"));
  EXPECT_NE(styles.traits("wool:blue"), styles.traits("wool:red"));
  EXPECT_EQ(styles.traits("#ff9900"), MaterialTraits{0xff9900});
}

TEST_F(Styles, GrassIsAPlantWhereTheGroundIsGrassBlock) {
  const Imported lawn(file("a.schem", build::sponge2(build::sponge_size(1, 2, 1), {"grass_block", "grass"}, {0, 1})));
  EXPECT_EQ(lawn.summary.materials.back().name, "minecraft:grass");
  EXPECT_FALSE(lawn.summary.materials.back().traits.solid);
}

TEST_F(Styles, LaterRulesWinAndChangeOnlyWhatTheyName) {
  MaterialStyles styles;
  must(styles.add_rules(file("rules.toml",
                             "\xef\xbb\xbf['z:*']\r\ncolour = '#112233'\r\nopacity = 9\r\n"
                             "['*:door[*open=true*]']\r\nsolid = true\r\ncolor = '#AABBCC'\r\n")));
  EXPECT_EQ(styles.traits("z:door[open=false]"), (MaterialTraits{0x112233, 9, false}));
  EXPECT_EQ(styles.traits("z:door[half=top,open=true]"), (MaterialTraits{0xaabbcc, 9, true}));
  EXPECT_TRUE(styles.overrides("z:stone"));
  EXPECT_FALSE(styles.overrides("y:stone"));
}

TEST_F(Styles, AWrongRuleIsRefusedWithItsLine) {
  for (const char* line : {"colour = 'red'", "opacity = 0.5", "opacity = 256", "solid = 1", "sollid = true", "= 3"}) {
    const auto path = file("rules.toml", std::string("[stone]\n") + line);
    EXPECT_THAT(message_of(MaterialStyles().add_rules(path)), HasSubstr("rules.toml, line 2")) << line;
  }
}

}  // namespace
}  // namespace worldhold::formats
