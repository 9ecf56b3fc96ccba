#include "builtin_styles.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <span>

#include "block_state.hpp"

// A name is matched in the form `^_oak_stairs_$`. In each table the first row wins that has a word found in it.
namespace worldhold::formats {
namespace {

template <class Value>
struct StyleRow {
  Value value;
  std::string_view words;
};

struct Form {
  std::uint8_t opacity = 255;
  bool solid = true, liquid = false;
};

// Every voxel is drawn as a cube, so small things are faint. Doors let a player through, since nothing opens them.
constexpr StyleRow<Form> forms[] = {
    {{0, false}, "vacuum structure_void ^_light_$ moving_piston piston_extension ^_hidden_$ _air_"},
    {{0, true}, "barrier"},
    {{130, true}, "^_ice_$ frosted_ice ^_slime_ slimeblock honey_block _bars_ _bar_ _grate_ spawner beacon"},
    {{80, true}, "glass _pane_"},
    {{},
     "^_grass_$ ^_snow_$ _block_ block_$ _with_ _path_ podzol mushroom_stem sea_lantern o_lantern _slab _stair "
     "planks mosaic cauldron portal_frame _ore_ mangrove_roots rooted_dirt ^_root_$ bedrock leaves cobble brick "
     "chorus_ bamboo_fence_$ log_$"},
    {{160, false, true}, "_water_ bubble_column seagrass kelp"},
    {{255, false, true}, "_lava_"},
    {{255, false}, "powder_snow"},
    {{170, false},
     "_door _trapdoor _gate_ carpet snow_layer _rail_ lily_pad waterlily _portal_ gateway banner _fire_ "
     "_flame_ campfire torch lantern _wire_ repeater comparator scaffolding"},
    {{120, false},
     "flower tulip _rose_ poppy dandelion orchid allium bluet daisy lil peony geranium viola "
     "chrysanthemum petals blossom mushroom fungus sapling propagule coral pickle wheat carrot potato "
     "beetroot cotton nether_wart sugar_cane reeds papyrus ^_bamboo_$ cocoa ^_apple_ berry ladder _sign "
     "candle potted _skull_ _head_$ _rod_ _chain_ amethyst_bud cluster pointed_drip dripleaf"},
    {{60, false},
     "grass fern bush shrub vine _plant_ _roots_ sprouts lichen _vein_ cobweb _web_ melon_stem "
     "pumpkin_stem _crop_ button lever pressure_plate tripwire frogspawn firefl butterfl _litter_"},
};

// In the order of their data values before Minecraft 1.13.
constexpr StyleRow<std::uint32_t> dyes[] = {
    {0xe6e9ea, "_white_"},
    {0xec7a1c, "_orange_"},
    {0xbb48b2, "_magenta_"},
    {0x45b0d8, "_light_blue_ _lightblue_"},
    {0xf5c52c, "_yellow_"},
    {0x72b822, "_lime_"},
    {0xeb8fae, "_pink_"},
    {0x42484c, "^_gray_ _dark_grey_ _dark_gray_"},
    {0x90908a, "_light_gray_ _silver_ _grey_ _gray_"},
    {0x1a8a92, "_cyan_"},
    {0x7a2eaa, "_purple_ _violet_"},
    {0x373c9c, "_blue_"},
    {0x72482a, "_brown_"},
    {0x566e20, "_green_"},
    {0xa22a24, "_red_"},
    {0x18191d, "_black_"},
};
constexpr std::string_view dyed_things =
    "wool concrete terracotta hardened_clay bakedclay glass carpet _bed_ banner shulker candle tulip dandelion_ "
    "lightstone";

// The first six are in the order of their data values.
constexpr StyleRow<std::uint32_t> timbers[] = {
    {0xa5854f, "^_oak_ stripped_oak"},
    {0x745634, "spruce pine"},
    {0xc8b77a, "birch aspen"},
    {0xa2744f, "jungle"},
    {0xaa5c32, "acacia"},
    {0x462e17, "dark_oak darkwood darktree dark_wood"},
    {0x773631, "mangrove"},
    {0xe2b3ad, "cherry"},
    {0xc3ae52, "bamboo_"},
    {0x6a3349, "crimson"},
    {0x2c6b66, "warped"},
    {0xe0d6d2, "pale_oak"},
};

constexpr StyleRow<std::uint32_t> colours[] = {
    {0x3f76c8, "_water_ bubble_column"},
    {0x357488, "seagrass kelp"},
    {0xe8691c, "_lava_ _fire_ _flame_ magma campfire"},
    {0xcfeaf2, "glass _pane_ beacon"},
    {0xa6c6f7, "_ice_"},
    {0xf2f6fa, "snow"},
    {0xe9b2cf, "cherry_leaves petals blossom peony lilac allium"},
    {0x3b6340, "spruce_leaves needles spruceleaves"},
    {0x6e9a48, "birch_leaves aspen_leaves azalea acacia_leaves"},
    {0x3f8238, "leaves vine lily_pad waterlily cactus dripleaf sapling propagule"},
    {0xb0a04e, "dry_grass dry_shrub dead_bush deadbush wheat _hay_ straw sponge"},
    {0x967a44, "_path_"},
    {0x5f4420, "podzol litter farmland _soil_"},
    {0x6aa84a,
     "grass fern bush _moss_ _plant_ sugar_cane reeds papyrus ^_bamboo_$ melon pumpkin_stem carrot potato "
     "beetroot _crop_ pickle lichen slime"},
    {0xc5302a,
     "poppy _rose_ red_flower red_mushroom mushroom_red _tnt_ _apple_ redstone_wire redstone_block "
     "redstone_torch redstone_wall fire_coral _bed_"},
    {0xf0d23c,
     "dandelion yellow_flower sunflower _gold_block goldblock light_weighted _bell_ horn_coral _mese_ "
     "_wire_ mesecon"},
    {0x5b82e0, "cornflower orchid geranium viola tube_coral"},
    {0xffdc8a, "torch glowstone lantern _lamp lamp_ light_$ candle _rod_"},
    {0xe8e4dc,
     "quartz diorite calcite _bone_ daisy bluet lily_of _web_ cobweb mushroom_stem _cake_ wool carpet "
     "banner concrete marble cotton _cloud"},
    {0x3e3e44, "deepslate basalt blackstone netherite anvil hopper cauldron bedrock _mud_$"},
    {0x5d5f60, "coal_ore with_coal"},
    {0x9d8d80, "iron_ore with_iron copper_ore with_copper with_tin"},
    {0xa89d6c, "gold_ore with_gold with_mese"},
    {0x7d9c9c, "diamond_ore with_diamond emerald_ore lapis_ore"},
    {0x966f6f, "redstone_ore with_redstone"},
    {0x1c1826, "obsidian _coal_ coalblock dragon_egg end_portal gateway"},
    {0x0f2a33, "sculk"},
    {0x54a386, "oxidized weathered prismarine"},
    {0xbf6c4e, "copper bronze"},
    {0x63e0d8, "diamond"},
    {0x32c45c, "emerald"},
    {0x24489a, "lapis"},
    {0x8a62c4, "amethyst portal chorus shulker"},
    {0xa97ea9, "purpur mycelium"},
    {0xd2d4d6, "_iron_ steel tinblock heavy_weighted _chain_"},
    {0x3a1c20, "nether_brick"},
    {0x16787a, "warped_wart warped_nylium warped_roots warped_fungus sprouts"},
    {0x772a2a, "netherrack _wart nylium"},
    {0x523f33, "_soul_ ancient_debris"},
    {0xdcdf9f, "end_stone end_brick"},
    {0xba6524, "red_sand redsand"},
    {0xc9a566, "desert_sand"},
    {0xc4c3ba, "silver_sand"},
    {0xdccfa0, "sand"},
    {0x96604a, "desert_stone desert_cobble granite terracotta hardened_clay dripstone _pot_ potted"},
    {0xd5801c, "pumpkin honey resin"},
    {0x96714f, "mushroom packed_mud mud_brick cocoa"},
    {0x8a6544, "dirt _root"},
    {0x8f8884, "gravel _rail_"},
    {0xa1a7b4, "clay"},
    {0x6d7c5e, "mossy"},
    {0x6c6d66, "tuff"},
    {0x7a7b7d, "cobble stone_brick stonebrick furnace dispenser dropper observer piston spawner lever monster_egg"},
    {0x9d5846, "brick"},
    {0xd0649a, "coral flower"},
    {0x8a8d91, "stone andesite _ore_ repeater comparator _rock"},
};

constexpr std::string_view barked_things = "_log tree_ _trunk _wood_$ _stem_ hyphae";
constexpr std::string_view wooden_things =
    "plank wood _oak_ door fence _sign ladder chest barrel table shelf lectern loom composter note jukebox scaffolding "
    "_bee stair slab tripwire daylight";

bool has_word(std::string_view subject, std::string_view words) {
  for (std::size_t end = 0; !words.empty(); words.remove_prefix(std::min(end + 1, words.size()))) {
    end = std::min(words.find(' '), words.size());
    if (subject.find(words.substr(0, end)) != std::string_view::npos) return true;
  }
  return false;
}

template <class Value, std::size_t Rows>
std::optional<Value> look_up(const StyleRow<Value> (&table)[Rows], std::string_view subject) {
  for (const StyleRow<Value>& row : table) {
    if (has_word(subject, row.words)) return row.value;
  }
  return std::nullopt;
}

std::string subject_of(std::string_view words) {
  std::string subject = "^_";
  for (const unsigned char letter : words)
    subject += std::isalpha(letter) ? static_cast<char>(std::tolower(letter)) : '_';
  return subject + "_$";
}

constexpr std::uint32_t halfway(std::uint32_t a, std::uint32_t b) { return (a >> 1 & 0x7f7f7f) + (b >> 1 & 0x7f7f7f); }

std::optional<std::uint32_t> dyed_colour(const std::string& subject, std::string_view mod, std::uint8_t data) {
  if (!has_word(subject, dyed_things) && !has_word(mod, dyed_things)) return std::nullopt;
  const bool is_numbered = has_word(subject, "^_wool_$ ^_stained_ ^_carpet_$ ^_concrete_$ ^_concrete_powder_$");
  const auto dye = is_numbered ? dyes[data % 16].value : look_up(dyes, subject);
  const bool is_fired = has_word(subject, "terracotta hardened_clay") && !has_word(subject, "glazed");
  return dye && is_fired ? halfway(*dye, 0x7d5646) : dye;
}

std::optional<std::uint32_t> colour_of(const std::string& subject, std::uint8_t data) {
  if (subject == "^_stone_$" && data > 0 && data < 5) return colour_of(data < 3 ? "granite" : "diorite", 0);
  if (subject == "^_sand_$" && data == 1) return colour_of("red_sand", 0);
  if (const auto colour = look_up(colours, subject)) return colour;
  const bool is_numbered = has_word(subject, "^_planks_$ wooden_slab_$") && data % 8 < 6;
  const auto timber = is_numbered ? timbers[data % 8].value : look_up(timbers, subject);
  if (has_word(subject, barked_things) &&
      !has_word(subject, "stripped ^_wood_ pine_wood aspen_wood stair slab fence")) {
    return halfway(timber.value_or(timbers[0].value), has_word(subject, "birch aspen") ? 0xe0e0e0 : 0x35260f);
  }
  return timber || !has_word(subject, wooden_things) ? timber : timbers[0].value;
}

}  // namespace

MaterialTraits builtin_traits(std::string_view name) {
  const BlockState state = BlockState::parse(name);
  MaterialTraits traits = default_traits(state.kind);
  const std::size_t colon = state.kind.find(':');
  if (colon == std::string::npos) return traits;

  // Luanti often says what a thing is in its mod's name, as in `wool:red`.
  const std::string_view space = std::string_view(state.kind).substr(0, colon);
  const std::string mod = subject_of(space == "minecraft" ? "" : space);
  std::string subject = subject_of(state.kind.substr(colon + 1));
  const bool is_thin_snow = state.properties.contains("layers") ? state.number("layers") < 4 : space != "minecraft";
  if (subject == "^_snow_$" && is_thin_snow) subject = "^_snow_layer_$";

  const std::uint8_t data = state.number("data");
  auto rgb = dyed_colour(subject, mod, data);
  if (!rgb) rgb = colour_of(subject, data);
  if (!rgb) rgb = look_up(dyes, subject);
  if (!rgb) rgb = colour_of(mod, 0);
  const Form form = look_up(forms, subject).value_or(has_word(mod, "flowers") ? Form{120, false} : Form{});
  return {rgb.value_or(traits.rgb), form.opacity, form.solid, form.liquid};
}

}  // namespace worldhold::formats
