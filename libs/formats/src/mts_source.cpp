#include <fmt/core.h>

#include "big_endian.hpp"
#include "input_file.hpp"
#include "limits.hpp"
#include "luanti_block.hpp"

namespace worldhold::formats {
namespace {

class MtsSource : public Source {
 public:
  Result<void> load(Bytes file) {
    ByteReader in(file);
    if (text_of(in.raw(4)) != "MTSM") {
      return fail(Errc::corrupt, "it is not a Luanti schematic: it lacks the mark 'MTSM'");
    }
    version_ = read_big<std::uint16_t>(in);
    if (version_ > 4) {
      return fail(Errc::too_new, fmt::format("it has version {}, and 4 is the newest known", version_));
    }
    size_ = {read_big<std::uint16_t>(in), read_big<std::uint16_t>(in), read_big<std::uint16_t>(in)};
    if (volume_of(size_) * 4 > build_bytes_max) return over_limit("unpacked, it is", build_bytes_max);
    if (version_ >= 3) in.raw(size_.y);  // The chance of each layer.
    node_names_.resize(read_big<std::uint16_t>(in));
    for (std::string& name : node_names_) name = read_short_text(in);
    if (!in.ok()) return fail(Errc::corrupt, "it is cut short");

    const auto expected = static_cast<std::size_t>(volume_of(size_)) * 4;
    // One more MiB lets a file that only misstates its size be told so.
    const auto nodes = unpacker_.zlib(in, ((expected >> 20) + 1) << 20, expected);
    if (nodes ? nodes->size() != expected : nodes.error().code == Errc::too_large) {
      return fail(Errc::corrupt, "its nodes do not fit its size of " + to_string(size_));
    }
    if (!nodes) return fail(nodes.error());
    nodes_ = *nodes;
    outline.format = "Luanti schematic";
    if (expected == 0) return {};
    outline.parts = {box_between(mirrored(VoxelPos{}), mirrored(size_ - VoxelPos{1, 1, 1}))};
    outline.frame = outline.parts[0];
    return {};
  }

  Result<void> paint(std::size_t part, Workbench& bench) const override {
    NodeIds ids(bench.names);
    for (std::size_t content = 0; content < node_names_.size(); ++content) {
      if (auto defined = ids.define(content, node_names_[content]); !defined) return defined;
    }
    const std::size_t volume = nodes_.size() / 4;
    Result<void> outcome;
    bench.canvas.for_each_row(outline.parts[part], [&](VoxelPos start, std::span<MaterialId> row) {
      const VoxelPos p = mirrored(start);
      const std::size_t first = (std::size_t{1} * p.z * size_.y + p.y) * size_.x + p.x;
      if (outcome) outcome = ids.map_row(&nodes_[2 * first], &nodes_[3 * volume + first], row);
      // Air that is never placed is how a schematic says nothing. Version 1 had no such chance.
      const std::uint8_t* chances = &nodes_[2 * volume + first];
      const int chance_bits = version_ >= 4 ? 0x7f : 0xff;
      for (std::size_t x = 0; x < row.size() && version_ > 1; ++x) {
        if (row[x] == materials::air && (chances[x] & chance_bits) == 0) row[x] = as_generated;
      }
    });
    return outcome;
  }

 private:
  int version_ = 0;
  VoxelPos size_;
  std::vector<std::string> node_names_;
  Unpacker unpacker_;
  Bytes nodes_;  // All the content ids, then the chances, then the param2s; x runs fastest, then y, then z.
};

}  // namespace

Opened open_mts(const Buffer& file) { return load_source<MtsSource>(file); }

}  // namespace worldhold::formats
