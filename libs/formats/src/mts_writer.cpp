#include <fmt/core.h>

#include <map>

#include "big_endian.hpp"
#include "block_state.hpp"
#include "writers.hpp"

namespace worldhold::formats {
namespace {

constexpr std::uint8_t always_placed = 127;

/// Appends a value for each voxel, in Luanti's order and with its z.
template <class Value>
void write_node_array(const Scenery& scenery, const std::vector<Value>& by_material, DeflateStream& stream) {
  std::vector<MaterialId> row(size_of(scenery.box).x);
  for (std::int32_t z = scenery.box.max.z; z >= scenery.box.min.z; --z) {
    for (std::int32_t y = scenery.box.min.y; y <= scenery.box.max.y; ++y) {
      scenery.read_row(y, z, row);
      stream.pending.resize(stream.pending.size() + row.size() * sizeof(Value));
      std::uint8_t* out = stream.pending.data() + stream.pending.size() - row.size() * sizeof(Value);
      for (std::size_t x = 0; x < row.size(); ++x) save(out + x * sizeof(Value), swap_bytes(by_material[row[x]]));
      stream.pump();
    }
  }
}

}  // namespace

void write_mts(const Scenery& scenery, OutputFile& file) {
  std::vector<std::uint16_t> contents(scenery.materials.size());
  std::vector<std::uint8_t> params(scenery.materials.size());
  std::map<std::string, std::uint16_t> content_of_name;
  Buffer names;
  ByteWriter names_out(names);
  for (const MaterialId id : scenery.palette()) {
    std::string name = scenery.materials[id].name;
    const BlockState state = BlockState::parse(name);
    const std::uint8_t param = state.number("param2");
    if (param != 0 && name == fmt::format("{}[param2={}]", state.kind, param)) {
      name = state.kind;
      params[id] = param;
    }
    const auto [entry, is_new] = content_of_name.try_emplace(name, content_of_name.size());
    if (is_new) write_short_text(names_out, name);
    contents[id] = entry->second;
  }

  const VoxelPos size = size_of(scenery.box);
  Buffer head;
  ByteWriter out(head);
  out.raw(bytes_of("MTSM"));
  for (const int number : {4, size.x, size.y, size.z}) write_big(out, static_cast<std::uint16_t>(number));
  out.raw(Buffer(size.y, always_placed));
  write_big(out, static_cast<std::uint16_t>(content_of_name.size()));
  out.raw(names);
  file.write(head);

  DeflateStream stream(file, DeflateStream::Wrapper::zlib);
  write_node_array(scenery, contents, stream);
  for (int row = 0; row < size.y * size.z; ++row, stream.pump()) {
    stream.pending.insert(stream.pending.end(), size.x, always_placed);
  }
  write_node_array(scenery, params, stream);
  stream.finish();
}

}  // namespace worldhold::formats
