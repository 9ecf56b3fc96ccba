#include <fmt/core.h>
#include <libdeflate.h>

#include <map>

#include "block_state.hpp"
#include "builtin_styles.hpp"
#include "nbt.hpp"
#include "sponge.hpp"
#include "writers.hpp"

namespace worldhold::formats {
namespace {

/// The block that Minecraft is given for a material.
std::string stand_in_for(const Material& material) {
  const std::string& name = material.name;
  if (name.substr(0, name.find('[')).find(':') != std::string::npos) return name;
  constexpr std::pair<std::string_view, std::string_view> equals[] = {
      {"air", "air"},
      {"stone", "stone"},
      {"dirt", "dirt"},
      {"grass", "grass_block[snowy=false]"},
      {"sand", "sand"},
      {"water", "water[level=0]"},
      {"wood", "oak_log[axis=y]"},
      {"leaves", "oak_leaves[distance=7,persistent=true,waterlogged=false]"},
      {"gravel", "gravel"},
      {"snow", "snow_block"},
      {"planks", "oak_planks"},
      {"brick", "bricks"},
      {"glass", "glass"},
      {"cobble", "cobblestone"},
      {"clay", "clay"},
      {"lamp", "glowstone"}};
  for (const auto& [ours, theirs] : equals) {
    if (name == ours) return fmt::format("minecraft:{}", theirs);
  }
  static const std::vector<Material> concretes = [] {
    std::vector<Material> all;
    for (const std::string_view dye : split("white orange magenta light_blue yellow lime pink gray light_gray cyan "
                                            "purple blue brown green red black",
                                            ' ')) {
      const std::string concrete = fmt::format("minecraft:{}_concrete", dye);
      all.push_back({concrete, builtin_traits(concrete)});
    }
    return all;
  }();
  const auto is_nearer = [&](const Material& a, const Material& b) {
    return colour_distance(a.traits.rgb, material.traits.rgb) < colour_distance(b.traits.rgb, material.traits.rgb);
  };
  return std::min_element(concretes.begin(), concretes.end(), is_nearer)->name;
}

class SpongeWriter {
 public:
  SpongeWriter(const Scenery& scenery, OutputFile& file)
      : scenery_(scenery), stream_(file, DeflateStream::Wrapper::gzip) {}

  std::size_t write(std::int32_t data_version) {
    const VoxelPos size = size_of(scenery_.box);
    out_.open(nbt::Type::compound, "");
    out_.open(nbt::Type::compound, "Schematic");
    out_.int32("Version", 3);
    out_.int32("DataVersion", data_version);
    out_.int16("Width", size.x);
    out_.int16("Height", size.y);
    out_.int16("Length", size.z);
    out_.int32_array("Offset", {0, 0, 0});

    out_.open(nbt::Type::compound, "Blocks");
    bool has_stand_ins = false;
    const std::uint32_t checksum = write_blocks([&](const Material& material) {
      std::string block = stand_in_for(material);
      has_stand_ins |= block != material.name && material.name != "air";
      return block;
    });
    const std::size_t block_entities = write_block_entities();
    out_.close();

    if (has_stand_ins) {
      out_.open(nbt::Type::compound, "Metadata");
      out_.open(nbt::Type::compound, sponge_true_blocks);
      out_.int32("Checksum", static_cast<std::int32_t>(checksum));
      write_blocks([](const Material& material) { return material.name; });
      out_.close();
      out_.close();
    }
    out_.close();
    out_.close();
    stream_.finish();
    return block_entities;
  }

 private:
  /// Writes Palette and Data, and gives the checksum of Data.
  std::uint32_t write_blocks(const std::function<std::string(const Material&)>& name_of) {
    std::map<std::string, std::uint16_t> index_of_name;
    std::vector<std::uint16_t> indices(scenery_.materials.size());
    auto data_bytes = static_cast<std::uint64_t>(volume_of(size_of(scenery_.box)));
    out_.open(nbt::Type::compound, "Palette");
    for (const MaterialId id : scenery_.palette()) {
      const auto [entry, is_new] = index_of_name.try_emplace(name_of(scenery_.materials[id]), index_of_name.size());
      if (is_new) out_.int32(entry->first, entry->second);
      indices[id] = entry->second;
      if (indices[id] >= 1 << 7) data_bytes += scenery_.census.counts()[id] * (indices[id] >= 1 << 14 ? 2 : 1);
    }
    out_.close();

    ByteWriter& data = out_.open(nbt::Type::int8_array, "Data");
    write_big(data, static_cast<std::uint32_t>(data_bytes));
    std::uint32_t checksum = 0;
    std::vector<MaterialId> row(size_of(scenery_.box).x);
    Buffer varints(3 * row.size());
    for (std::int32_t y = scenery_.box.min.y; y <= scenery_.box.max.y; ++y) {
      for (std::int32_t z = scenery_.box.min.z; z <= scenery_.box.max.z; ++z) {
        scenery_.read_row(y, z, row);
        std::uint8_t* end = varints.data();
        for (const MaterialId id : row) end = save_varint(end, indices[id]);
        checksum = libdeflate_crc32(checksum, varints.data(), end - varints.data());
        data.raw({varints.data(), end});
        stream_.pump();
      }
    }
    return checksum;
  }

  std::size_t write_block_entities() {
    std::vector<std::pair<VoxelPos, nbt::Tag>> entities;
    for (const auto& [pos, datum] : scenery_.data) {
      if (datum.kind != DatumKind::minecraft) continue;
      if (const auto fields = nbt::parse_compound(datum.bytes)) entities.emplace_back(pos, *fields);
    }
    out_.open_list("BlockEntities", nbt::Type::compound, entities.size());
    for (const auto& [pos, fields] : entities) {
      const VoxelPos offset = pos - scenery_.box.min;
      out_.int32_array("Pos", {offset.x, offset.y, offset.z});
      // Litematica has at times left the id out, and the specification requires one. Most are named as their block.
      const MaterialId block = scenery_.at(pos);
      const std::string_view id = fields["id"].text();
      out_.text("Id", id.empty() ? BlockState::parse(scenery_.materials[block].name).kind : std::string(id));
      out_.open(nbt::Type::compound, "Data");
      for (const nbt::Tag& field : fields.children()) {
        if (field.name != "id") out_.copy(field);
      }
      out_.close();
      out_.close();
      stream_.pump();
    }
    return entities.size();
  }

  const Scenery& scenery_;
  DeflateStream stream_;
  nbt::Writer out_{stream_.pending};
};

}  // namespace

std::size_t write_sponge(const Scenery& scenery, std::int32_t data_version, OutputFile& file) {
  return SpongeWriter(scenery, file).write(data_version);
}

}  // namespace worldhold::formats
