#pragma once

#include <span>

#include "nbt.hpp"
#include "source.hpp"

// What Minecraft's regions and schematics have in common.
namespace worldhold::formats {

/// Adds the namespace `minecraft` where there is none, and orders the properties.
std::string minecraft_name(std::string_view state);
/// The name of a palette's entry, which is a compound of `Name` and `Properties`.
std::string minecraft_name(const nbt::Tag& entry);
/// The 1.12 name of a numeric id, with `[data=N]` unless that is 0. A mod's id becomes `legacy:ID`.
std::string legacy_name(std::uint32_t id, std::uint32_t data);

/// Reads a list of palette entries into `ids`.
[[nodiscard]] Result<void> read_palette(const nbt::Tag& list, NameCache& names, std::vector<MaterialId>& ids);

/// Indices packed into big-endian longs with no bits left unused, so that some straddle two longs.
struct TightLongs {
  Bytes longs;
  int bits = 0;
  /// Unpacks from index number `first` on. False if an index is not in the palette.
  [[nodiscard]] bool unpack(std::uint64_t first, std::span<const MaterialId> palette, std::span<MaterialId> out) const;
};

[[nodiscard]] tl::unexpected<Error> outside_palette();

/// A compound of `x`, `y` and `z`, each within twice the world's reach.
std::optional<VoxelPos> position_in(const nbt::Tag& compound);
/// A block entity as voxel data: its fields without its position, and with `id` if that is given apart.
Buffer block_entity_datum(const nbt::Tag& fields, std::string_view id = {});

/// A schematic: one NBT document, held whole. Its block entities are the parts that follow its blocks.
class NbtBuild : public Source {
 public:
  Result<void> paint(std::size_t part, Workbench& bench) const final;

 protected:
  /// Gives the root of a gzipped or plain document. `format` is for the error, as in "a Sponge schematic".
  [[nodiscard]] Result<nbt::Tag> unpack(Buffer file, std::string_view format);
  /// Call it only after all the blocks' parts are listed.
  void add_block_entity(VoxelPos pos, const nbt::Tag& fields, std::string_view id = {});
  [[nodiscard]] virtual Result<void> paint_blocks(std::size_t part, Canvas& canvas) const = 0;

 private:
  struct BlockEntity {
    nbt::Tag fields;
    std::string_view id;
  };
  Buffer file_;
  Unpacker unpacker_;
  std::vector<BlockEntity> block_entities_;
};

}  // namespace worldhold::formats
