#include "anvil_chunk.hpp"

#include <fmt/core.h>

#include <bit>
#include <map>

#include "minecraft.hpp"

namespace worldhold::formats {
namespace {

constexpr std::size_t padded_longs(int bits) { return (section_volume + 64 / bits - 1) / (64 / bits); }

/// Since 1.16 no index straddles two longs. `table` has an entry for every value of `bits` bits.
template <int Bits>
void unpack_padded(const std::uint8_t* longs, int bits, const MaterialId* table, Section& out) {
  if constexpr (Bits != 0) bits = Bits;
  const int per_long = 64 / bits;
  const auto unpack_long = [&](int first, int count) {
    std::uint64_t word = load_big<std::uint64_t>(longs + first / per_long * 8);
#pragma GCC unroll 16
    for (int i = 0; i < count; ++i, word >>= bits) out[first + i] = table[word & ((1U << bits) - 1)];
  };
  int first = 0;
  for (; first + per_long <= section_volume; first += per_long) unpack_long(first, per_long);
  if (first < section_volume) unpack_long(first, section_volume - first);
}

/// The number of longs tells the two packings apart, wherever they differ.
Result<void> unpack_states(Bytes longs, std::vector<MaterialId>& palette, Section& out) {
  const std::size_t count = longs.size() / 8;
  for (int bits = std::max(4, static_cast<int>(std::bit_width(palette.size() - 1))); bits <= 16; ++bits) {
    if (count == padded_longs(bits)) {
      palette.resize(std::size_t{1} << bits, as_generated);
      const auto unpack = bits == 4 ? unpack_padded<4> : bits == 5 ? unpack_padded<5> : unpack_padded<0>;
      unpack(longs.data(), bits, palette.data(), out);
      MaterialId highest = 0;
      for (const MaterialId id : out) highest = std::max(highest, id);
      if (highest == as_generated) return outside_palette();
      return {};
    }
    if (count == std::size_t{section_volume} / 64 * bits) {
      if (!TightLongs{longs, bits}.unpack(0, palette, out)) return outside_palette();
      return {};
    }
  }
  return fail(Errc::corrupt, fmt::format("its {} longs do not fit its palette of {}", count, palette.size()));
}

/// Before 1.13: a byte of id, and half bytes of data and of further id.
Result<void> unpack_numeric(Bytes blocks, Bytes data, Bytes add, NameCache& names, Section& out) {
  const auto is_nibbles = [](Bytes array) { return array.empty() || array.size() == section_volume / 2; };
  if (blocks.size() != section_volume || !is_nibbles(data) || !is_nibbles(add)) {
    return fail(Errc::corrupt, "its arrays of blocks have the wrong size");
  }
  const auto nibble = [](Bytes array, int i) { return array.empty() ? 0U : array[i / 2] >> i % 2 * 4 & 15U; };
  std::uint32_t last_key = 0;
  MaterialId last_id = materials::air;
  for (int i = 0; i < section_volume; ++i) {
    const std::uint32_t key = nibble(add, i) << 12 | blocks[i] << 4 | nibble(data, i);
    if (key != last_key) {
      const auto id = names.id_of(key, [&] { return legacy_name(key >> 4, key & 15); });
      if (!id) return fail(id.error());
      last_key = key;
      last_id = *id;
    }
    out[i] = last_id;
  }
  return {};
}

/// A chunk's sections, all unpacked before any is painted.
class SectionStack {
 public:
  explicit SectionStack(Workbench& bench) : bench_(bench) {}

  Result<void> add(const nbt::Tag& section) {
    const auto [y, states, old_palette, old_longs, blocks, data, add] =
        section.pick("Y", "block_states", "Palette", "BlockStates", "Blocks", "Data", "Add");
    if (!states && !old_palette && !old_longs && !blocks) return {};  // It holds only light.
    const std::int32_t height = y.integer().value_or(INT32_MIN);
    if (height < INT8_MIN || height > INT8_MAX) return fail(Errc::corrupt, "a section's Y is missing or out of range");
    Layer& layer = layers_.try_emplace(height, Layer{.place = layers_.size()}).first->second;
    bench_.sections.resize(std::max(bench_.sections.size(), layers_.size()));
    Section& voxels = bench_.sections[layer.place];
    layer.everywhere.reset();

    const auto read = [&, blocks = blocks, data = data, add = add](const nbt::Tag& palette, Bytes longs) {
      constexpr auto bytes = nbt::Type::int8_array;
      if (!palette && blocks) {
        return unpack_numeric(blocks.elements(bytes), data.elements(bytes), add.elements(bytes), bench_.names, voxels);
      }
      return read_palette(palette, bench_.names, palette_).and_then([&]() -> Result<void> {
        if (palette_.size() > 1) return unpack_states(longs, palette_, voxels);
        layer.everywhere = palette_[0];
        return {};
      });
    };
    const auto [palette, longs] = states.pick("palette", "data");
    const auto done = read(palette.or_else(old_palette), longs.or_else(old_longs).elements(nbt::Type::int64_array));
    if (!done) return fail(fmt::format("section {}", height), done.error());
    return {};
  }

  bool is_all_air() const {
    return std::all_of(layers_.begin(), layers_.end(),
                       [](const auto& entry) { return entry.second.everywhere == materials::air; });
  }

  /// A section that is not stored is air. Gives the box that was painted.
  VoxelBox paint(SectionPos column, std::int32_t floor) const {
    const std::int32_t lowest = layers_.empty() ? floor : std::min(floor, layers_.begin()->first);
    const std::int32_t highest = layers_.empty() ? 15 : std::max(15, layers_.rbegin()->first);
    for (SectionPos pos{column.x, lowest, column.z}; pos.y <= highest; ++pos.y) {
      const auto found = layers_.find(pos.y);
      const Layer layer = found == layers_.end() ? Layer{.everywhere = materials::air} : found->second;
      if (layer.everywhere) {
        bench_.canvas.fill(voxels_of(pos), *layer.everywhere);
      } else {
        bench_.canvas.put(pos, bench_.sections[layer.place]);
      }
    }
    return {origin_of(column + SectionPos{0, lowest, 0}), voxels_of(column + SectionPos{0, highest, 0}).max};
  }

 private:
  struct Layer {
    std::size_t place = 0;  // In the workbench's sections.
    std::optional<MaterialId> everywhere;
  };
  Workbench& bench_;
  std::map<std::int32_t, Layer> layers_;
  std::vector<MaterialId> palette_;
};

bool is_finished(std::string_view status) {
  return status.empty() || status.ends_with("full") || status == "fullchunk" || status == "postprocessed";
}

}  // namespace

Result<void> paint_anvil_chunk(const nbt::Tag& root, SectionPos column, Workbench& bench, ImportNotes& notes) {
  const auto [sections, old_sections, block_entities, old_block_entities, entities, old_entities, block_ticks,
              fluid_ticks, old_block_ticks, old_fluid_ticks, status, x, floor] =
      root["Level"].or_else(root).pick("sections", "Sections", "block_entities", "TileEntities", "entities", "Entities",
                                       "block_ticks", "fluid_ticks", "TileTicks", "LiquidTicks", "Status", "xPos",
                                       "yPos");
  if (!sections && !old_sections && !x && !status) {
    return fail(Errc::corrupt, "it is no chunk of blocks, as those in a world's 'region' folder are");
  }
  SectionStack stack(bench);
  for (const nbt::Tag& section : sections.or_else(old_sections).children()) {
    if (auto added = stack.add(section); !added) return added;
  }
  note_left_behind(notes, "entities", entities.or_else(old_entities).list_size());
  note_left_behind(notes, "scheduled ticks",
                   block_ticks.or_else(old_block_ticks).list_size() + fluid_ticks.or_else(old_fluid_ticks).list_size());
  // The game rings its land with chunks that it has only planned. Taken as air, they would dig a moat.
  if (!is_finished(status.text()) && stack.is_all_air()) return {};

  const VoxelBox painted = stack.paint(column, std::clamp(floor.integer().value_or(0), INT8_MIN, 0));
  for (const nbt::Tag& entity : block_entities.or_else(old_block_entities).children()) {
    // Like the game, this trusts a chunk's place in its region over the coordinates inside it.
    const auto stated = position_in(entity);
    const VoxelPos pos = stated ? origin_of(column) + VoxelPos{stated->x & 15, stated->y, stated->z & 15} : VoxelPos{};
    if (stated && painted.contains(pos)) {
      bench.canvas.put_datum(pos, DatumKind::minecraft, block_entity_datum(entity));
    } else {
      note_left_behind(notes, "misplaced block entities", 1);
    }
  }
  return {};
}

}  // namespace worldhold::formats
