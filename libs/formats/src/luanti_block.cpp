#include "luanti_block.hpp"

#include <fmt/core.h>

#include "big_endian.hpp"
#include "limits.hpp"

namespace worldhold::formats {
namespace {

constexpr std::size_t node_array_bytes = 4 * section_volume;

struct NodeMetadata {
  VoxelPos offset;  // In the block, on our axes.
  Buffer bytes;
};

/// A block's parts, which lie in another order from version 29 on.
class BlockParser {
 public:
  explicit BlockParser(Workbench& bench) : ids(bench.names), unpackers_(bench.unpackers) {}

  NodeIds ids;
  Bytes nodes;
  std::vector<NodeMetadata> metadata;
  std::uint16_t objects = 0, timers = 0;

  Result<void> parse(Bytes blob) {
    in_ = ByteReader(blob);
    const int version = in_.fixed<std::uint8_t>();
    if (version < 25 || version > 29) {
      return fail(version > 29 ? Errc::too_new : Errc::corrupt,
                  fmt::format("it has version {}, and versions 25 to 29 can be read", version));
    }
    if (auto parsed = version == 29 ? parse_packed_whole() : parse_packed_in_parts(version); !parsed) return parsed;
    const std::size_t timer_bytes = in_.fixed<std::uint8_t>();
    timers = read_big<std::uint16_t>(in_);
    in_.raw(timer_bytes * timers);
    if (!in_.ok() || nodes.size() != node_array_bytes) return malformed();
    return {};
  }

 private:
  static tl::unexpected<Error> malformed() { return fail(Errc::corrupt, "it is cut short or malformed"); }

  Result<void> parse_packed_whole() {
    const auto plain = unpackers_[0].zstd(in_.rest(), piece_bytes_max);
    if (!plain) return fail(plain.error());
    in_ = ByteReader(*plain);
    in_.raw(3);  // Flags, and which sides are lit.
    auto named = read_names();
    read_widths();
    nodes = in_.raw(node_array_bytes);
    read_metadata(in_);
    skip_objects();
    return named;
  }

  Result<void> parse_packed_in_parts(int version) {
    in_.raw(version >= 27 ? 3 : 1);
    read_widths();
    const auto plain_nodes = unpackers_[0].zlib(in_, piece_bytes_max);
    if (!plain_nodes) return fail(plain_nodes.error());
    nodes = *plain_nodes;
    const auto plain_metadata = unpackers_[1].zlib(in_, piece_bytes_max);
    if (!plain_metadata) return fail(plain_metadata.error());
    ByteReader metadata_in(*plain_metadata);
    read_metadata(metadata_in);
    if (!metadata_in.ok()) return fail(Errc::corrupt, "its node metadata is malformed");
    skip_objects();
    return read_names();
  }

  void read_widths() {
    if (read_big<std::uint16_t>(in_) != 0x0202) in_.reject();
  }

  Result<void> read_names() {
    in_.raw(5);  // A timestamp, and the version of this table.
    for (auto left = read_big<std::uint16_t>(in_); left > 0; --left) {
      const auto content = read_big<std::uint16_t>(in_);
      const std::string_view name = read_short_text(in_);
      if (!in_.ok()) return malformed();
      if (auto defined = ids.define(content, name); !defined) return defined;
    }
    return {};
  }

  void skip_objects() {
    in_.raw(1);
    objects = read_big<std::uint16_t>(in_);
    for (int i = 0; i < objects; ++i) {
      in_.raw(13);  // Its type and position.
      read_short_text(in_);
    }
  }

  void read_metadata(ByteReader& in) {
    const int version = in.fixed<std::uint8_t>();
    if (version == 0) return;
    if (version > 2) return in.reject();
    for (auto left = read_big<std::uint16_t>(in); left > 0 && in.ok(); --left) {
      const int place = read_big<std::uint16_t>(in);
      if (place >= section_volume) return in.reject();
      metadata.push_back({{place & 15, place >> 4 & 15, 15 - (place >> 8)}});
      ByteWriter out(metadata.back().bytes);
      const auto fields = read_big<std::uint32_t>(in);
      write_big(out, fields);
      for (std::uint32_t i = 0; i < fields && in.ok(); ++i) {
        write_short_text(out, read_short_text(in));
        const Bytes value = in.raw(read_big<std::uint32_t>(in));
        write_big(out, static_cast<std::uint32_t>(value.size()));
        out.raw(value);
        out.fixed(version == 2 ? in.fixed<std::uint8_t>() : std::uint8_t{0});  // Whether it is private.
      }
      for (std::string_view line; line != "EndInventory\n" && in.ok();) {
        line = text_of(in.raw(std::min(text_of(in.rest()).find('\n'), in.rest().size()) + 1));
        out.raw(bytes_of(line));
      }
    }
  }

  std::array<Unpacker, 2>& unpackers_;
  ByteReader in_{{}};
};

}  // namespace

Result<void> NodeIds::define(std::uint16_t content, std::string_view name) {
  if (content >= nodes_.size()) nodes_.resize(content + 1);
  const auto id = name == "ignore" ? as_generated : cache_.id_of(name, [&] { return name; });
  if (!id) return fail(id.error());
  nodes_[content] = {name, *id};
  return {};
}

Result<void> NodeIds::map_row(const std::uint8_t* contents, const std::uint8_t* params,
                              std::span<MaterialId> out) const {
  for (std::size_t x = 0; x < out.size(); ++x) {
    const auto content = load_big<std::uint16_t>(contents + 2 * x);
    if (content >= nodes_.size() || nodes_[content].name.empty()) {
      return fail(Errc::corrupt, fmt::format("its node id {} has no name", content));
    }
    const Node& node = nodes_[content];
    out[x] = node.plain;
    if (params[x] == 0 || node.plain == materials::air || node.plain == as_generated) continue;
    const auto id = cache_.id_of(std::uint32_t{node.plain} << 8 | params[x],
                                 [&] { return fmt::format("{}[param2={}]", node.name, params[x]); });
    if (!id) return fail(id.error());
    out[x] = *id;
  }
  return {};
}

Result<void> paint_luanti_block(Bytes blob, SectionPos pos, Workbench& bench, ImportNotes& notes) {
  BlockParser block(bench);
  if (auto parsed = block.parse(blob); !parsed) return parsed;
  const std::uint8_t* contents = block.nodes.data();
  const std::uint8_t* params = contents + 3 * section_volume;

  if (std::equal(contents + 2, contents + 2 * section_volume, contents) &&
      std::equal(params + 1, params + section_volume, params)) {
    MaterialId everywhere = 0;
    if (auto mapped = block.ids.map_row(contents, params, {&everywhere, 1}); !mapped) return mapped;
    bench.canvas.fill(voxels_of(pos), everywhere);
  } else {
    Section section;
    for (int first = 0; first < section_volume; first += section_side) {
      const int y = first >> 4 & 15, z = 15 - (first >> 8);
      const auto row = std::span(section).subspan(z << 4 | y << 8, section_side);
      if (auto mapped = block.ids.map_row(contents + 2 * first, params + first, row); !mapped) return mapped;
    }
    bench.canvas.put(pos, section);
  }
  for (NodeMetadata& node : block.metadata) {
    bench.canvas.put_datum(origin_of(pos) + node.offset, DatumKind::luanti, std::move(node.bytes));
  }
  note_left_behind(notes, "entities", block.objects);
  note_left_behind(notes, "node timers", block.timers);
  return {};
}

}  // namespace worldhold::formats
