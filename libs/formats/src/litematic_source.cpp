#include <fmt/core.h>

#include <bit>

#include "minecraft.hpp"

namespace worldhold::formats {
namespace {

class LitematicSource : public NbtBuild {
 public:
  Result<void> load(Buffer file) {
    const auto root = unpack(std::move(file), "a Litematica schematic");
    if (!root) return fail(root.error());
    const nbt::Tag regions = (*root)["Regions"];
    if (regions.type != nbt::Type::compound) {
      return fail(Errc::corrupt, "it is not a Litematica schematic: it has no Regions");
    }
    outline.format = "Litematica schematic";
    NameCache cache(names);
    int number = 0;
    for (const nbt::Tag& region : regions.children()) {
      ++number;
      if (auto loaded = load_region(region, cache); !loaded) {
        return fail(fmt::format("region {}", number), loaded.error());
      }
    }
    for (std::size_t i = 0; i < regions_.size(); ++i) load_block_entities(regions_[i], outline.parts[i]);
    return {};
  }

 private:
  struct Region {
    std::vector<MaterialId> palette;
    TightLongs indices;
    nbt::Tag block_entities;
  };

  Result<void> load_region(const nbt::Tag& tag, NameCache& cache) {
    const auto [position, size, palette, states, block_entities, entities, block_ticks, fluid_ticks] =
        tag.pick("Position", "Size", "BlockStatePalette", "BlockStates", "TileEntities", "Entities",
                 "PendingBlockTicks", "PendingFluidTicks");
    const auto corner = position ? position_in(position) : VoxelPos{};
    const auto reach = position_in(size);
    if (!corner || !reach) return fail(Errc::corrupt, "its Position or Size is missing, or outside any world");
    note_left_behind(outline.notes, "entities", entities.list_size());
    note_left_behind(outline.notes, "scheduled ticks", block_ticks.list_size() + fluid_ticks.list_size());
    if (volume_of(*reach) == 0) return {};
    // A negative size runs the other way from the corner. The blocks still begin at the lowest one.
    const auto last = [](std::int32_t side) { return side > 0 ? side - 1 : side + 1; };
    const VoxelBox box = box_between(*corner, *corner + VoxelPos{last(reach->x), last(reach->y), last(reach->z)});

    Region region{.block_entities = block_entities};
    if (auto read = read_palette(palette, cache, region.palette); !read) return read;
    region.indices = {states.elements(nbt::Type::int64_array),
                      std::max(2, static_cast<int>(std::bit_width(region.palette.size() - 1)))};
    if (static_cast<double>(region.indices.longs.size()) * 8 < volume_of(size_of(box)) * region.indices.bits) {
      return fail(Errc::corrupt, "it holds too few blocks for its size of " + to_string(size_of(box)));
    }
    outline.frame = outline.frame.value_or(box).with(box.min).with(box.max);
    outline.parts.push_back(box);
    regions_.push_back(std::move(region));
    return {};
  }

  void load_block_entities(const Region& region, VoxelBox box) {
    for (const nbt::Tag& entity : region.block_entities.children()) {
      const auto offset = position_in(entity);
      if (offset && box.contains(box.min + *offset)) {
        // Version 1 wraps the game's fields.
        add_block_entity(box.min + *offset, entity["TileNBT"].or_else(entity));
      } else {
        note_left_behind(outline.notes, "misplaced block entities", 1);
      }
    }
  }

  Result<void> paint_blocks(std::size_t part, Canvas& canvas) const override {
    const Region& region = regions_[part];
    const VoxelBox box = outline.parts[part];
    const VoxelPos size = size_of(box);
    bool known = true;
    std::array<MaterialId, chunk_side> blocks{};
    canvas.for_each_row(box, [&](VoxelPos start, std::span<MaterialId> row) {
      const VoxelPos p = start - box.min;
      known &= region.indices.unpack((std::uint64_t{1} * p.y * size.z + p.z) * size.x + p.x, region.palette,
                                     std::span(blocks).first(row.size()));
      // Regions may overlap, and one's air does not erase another's blocks.
      for (std::size_t x = 0; x < row.size(); ++x) {
        row[x] = blocks[x] != materials::air || row[x] == as_generated ? blocks[x] : row[x];
      }
    });
    if (!known) return outside_palette();
    return {};
  }

  std::vector<Region> regions_;  // By part.
};

}  // namespace

Opened open_litematic(Buffer file) { return load_source<LitematicSource>(std::move(file)); }

}  // namespace worldhold::formats
