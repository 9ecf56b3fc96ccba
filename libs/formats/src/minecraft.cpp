#include "minecraft.hpp"

#include <fmt/core.h>

#include "block_state.hpp"
#include "limits.hpp"

namespace worldhold::formats {
namespace {

std::string with_namespace(BlockState state) {
  if (!state.kind.empty() && state.kind.find(':') == std::string::npos && !colour_in_name(state.kind)) {
    state.kind.insert(0, "minecraft:");
  }
  return state.name();
}

}  // namespace

std::string minecraft_name(std::string_view state) { return with_namespace(BlockState::parse(state)); }

std::string minecraft_name(const nbt::Tag& entry) {
  const auto [name, properties] = entry.pick("Name", "Properties");
  if (name.text().empty()) return {};
  BlockState state{std::string(name.text())};
  for (const nbt::Tag& property : properties.children()) {
    const auto number = property.integer();
    state.properties.emplace(property.name, number ? std::to_string(*number) : std::string(property.text()));
  }
  return with_namespace(std::move(state));
}

Result<void> read_palette(const nbt::Tag& list, NameCache& names, std::vector<MaterialId>& ids) {
  ids.clear();
  if (list.list_size() == 0) return fail(Errc::corrupt, "its palette is missing or empty");
  if (list.list_size() > as_generated) return fail(Errc::too_large, "its palette passes the limit of 65,535 entries");
  for (const nbt::Tag& entry : list.children()) {
    const auto id = names.id_of(text_of(entry.payload), [&] { return minecraft_name(entry); });
    if (!id) return fail(id.error());
    ids.push_back(*id);
  }
  return {};
}

bool TightLongs::unpack(std::uint64_t first, std::span<const MaterialId> palette, std::span<MaterialId> out) const {
  const std::uint64_t mask = (1U << bits) - 1;
  std::uint64_t bit = first * bits;
  for (MaterialId& voxel : out) {
    const std::uint8_t* word = &longs[bit / 64 * 8];
    const int shift = static_cast<int>(bit % 64);
    std::uint64_t index = load_big<std::uint64_t>(word) >> shift;
    if (shift + bits > 64) index |= load_big<std::uint64_t>(word + 8) << (64 - shift);
    if ((index & mask) >= palette.size()) return false;
    voxel = palette[index & mask];
    bit += bits;
  }
  return true;
}

tl::unexpected<Error> outside_palette() { return fail(Errc::corrupt, "a block's index is not in its palette"); }

std::optional<VoxelPos> position_in(const nbt::Tag& compound) {
  const auto [x, y, z] = compound.pick("x", "y", "z");
  const VoxelPos p{x.integer().value_or(INT32_MIN), y.integer().value_or(INT32_MIN), z.integer().value_or(INT32_MIN)};
  return in_world(VoxelPos{p.x / 2, p.y / 2, p.z / 2}) ? std::optional(p) : std::nullopt;
}

Buffer block_entity_datum(const nbt::Tag& fields, std::string_view id) {
  Buffer datum;
  nbt::Writer out(datum);
  const auto [own_id, sponge_id, sponge_pos] = fields.pick("id", "Id", "Pos");
  // Sponge's version 2 keeps its own two fields among the game's.
  const bool has_sponge_fields = sponge_id && sponge_pos && sponge_id.text() == id;
  if (id.empty()) id = own_id.text();
  if (!id.empty()) out.text("id", id);
  for (const nbt::Tag& field : fields.children()) {
    const std::string_view name = field.name;
    if (name == "id" || name == "x" || name == "y" || name == "z") continue;
    if (!has_sponge_fields || (name != "Id" && name != "Pos")) out.copy(field);
  }
  out.close();
  return datum;
}

Result<nbt::Tag> NbtBuild::unpack(Buffer file, std::string_view format) {
  file_ = std::move(file);
  if (text_of(file_).starts_with("\x1f\x8b")) return unpacker_.gzip(file_, build_bytes_max).and_then(nbt::parse);
  if (text_of(file_).starts_with('\n')) return nbt::parse(file_);
  return fail(Errc::corrupt, fmt::format("it is not {}: it holds no gzipped NBT data", format));
}

void NbtBuild::add_block_entity(VoxelPos pos, const nbt::Tag& fields, std::string_view id) {
  outline.parts.push_back({pos, pos});
  block_entities_.push_back({fields, id});
}

Result<void> NbtBuild::paint(std::size_t part, Workbench& bench) const {
  const std::size_t block_parts = outline.parts.size() - block_entities_.size();
  if (part < block_parts) return paint_blocks(part, bench.canvas);
  const auto& [fields, id] = block_entities_[part - block_parts];
  bench.canvas.put_datum(outline.parts[part].min, DatumKind::minecraft, block_entity_datum(fields, id));
  return {};
}

}  // namespace worldhold::formats
