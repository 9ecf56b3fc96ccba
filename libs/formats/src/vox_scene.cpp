#include "worldhold/formats/vox_scene.hpp"

#include <charconv>
#include <map>
#include <set>

namespace worldhold::formats {
namespace {

constexpr int vox_depth_max = 256;
constexpr std::size_t vox_visits_max = 4'000'000;
constexpr std::int32_t vox_offset_max = 1 << 24;

/// A cube of six levels a channel without its black, then ramps of red, green, blue and grey.
std::array<std::uint32_t, 256> default_vox_palette() {
  std::array<std::uint32_t, 256> palette{};
  std::size_t next = 1;
  for (std::uint32_t i = 0; i < 215; ++i) {
    palette[next++] = 0xffffff - 0x33 * (i / 36 << 16 | i / 6 % 6 << 8 | i % 6);
  }
  for (const std::uint32_t unit : {0x110000U, 0x001100U, 0x000011U, 0x111111U}) {
    for (std::uint32_t level = 14; level > 0; --level) {
      if (level % 3 != 0) palette[next++] = unit * level;
    }
  }
  return palette;
}

/// The entries of a dictionary that matter here.
struct VoxAttributes {
  bool hidden = false;
  std::string_view rotation, translation;
};

VoxAttributes read_attributes(ByteReader& in) {
  VoxAttributes attributes;
  for (auto left = in.fixed<std::uint32_t>(); left > 0 && in.ok(); --left) {
    const std::string_view key = text_of(in.raw(in.fixed<std::uint32_t>()));
    const std::string_view value = text_of(in.raw(in.fixed<std::uint32_t>()));
    if (key == "_hidden") attributes.hidden = value == "1";
    if (key == "_r") attributes.rotation = value;
    if (key == "_t") attributes.translation = value;
  }
  return attributes;
}

bool take_number(std::string_view& text, std::int32_t& number) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  text.remove_prefix(end - text.data());
  return error == std::errc{} && number >= -vox_offset_max && number <= vox_offset_max;
}

bool read_transform(VoxAttributes frame, VoxTransform& transform) {
  if (!frame.rotation.empty()) {
    std::int32_t bits = 0;
    if (!take_number(frame.rotation, bits)) return false;
    const std::int32_t first = bits & 3, second = bits >> 2 & 3;
    if (first == 3 || second == 3 || first == second) return false;
    transform.axis = {first, second, 3 - first - second};
    for (int i = 0; i < 3; ++i) transform.sign[i] = (bits >> (4 + i) & 1) != 0 ? -1 : 1;
  }
  return frame.translation.empty() ||
         std::all_of(transform.offset.begin(), transform.offset.end(),
                     [&](std::int32_t& offset) { return take_number(frame.translation, offset); });
}

/// `inner`, then `outer`.
VoxTransform compose(const VoxTransform& outer, const VoxTransform& inner) {
  VoxTransform both;
  for (int i = 0; i < 3; ++i) {
    const int from = outer.axis[i];
    both.axis[i] = inner.axis[from];
    both.sign[i] = outer.sign[i] * inner.sign[from];
    both.offset[i] = outer.sign[i] * inner.offset[from] + outer.offset[i];
  }
  return both;
}

/// A transform, a group or a shape.
struct VoxNode {
  bool hidden = false;
  std::int32_t layer = -1;
  VoxTransform transform;
  std::vector<std::int32_t> children;
  std::int64_t model = -1;
};

class VoxParser {
 public:
  Result<VoxScene> parse(Bytes children) {
    scene_.palette = default_vox_palette();
    for (ByteReader in(children); !in.rest().empty();) {
      const std::string_view id = text_of(in.raw(4));
      const auto content_bytes = in.fixed<std::uint32_t>(), child_bytes = in.fixed<std::uint32_t>();
      ByteReader content(in.raw(content_bytes));
      in.raw(child_bytes);
      if (!in.ok()) return fail(Errc::corrupt, "it is cut short in the middle of a chunk");
      read_chunk(id, content);
      if (!content.ok()) return fail(Errc::corrupt, "its " + std::string(id) + " chunk is damaged");
    }
    if (nodes_.empty()) {
      // Without a scene graph, further models are the frames of an animation.
      if (scene_.models.empty()) return fail(Errc::corrupt, "it holds no model");
      scene_.instances.push_back({});
      scene_.hidden = scene_.models.size() - 1;
    } else if (auto walked = walk(nodes_.begin()->first, {}, 0); !walked) {
      return fail(walked.error());
    }
    return std::move(scene_);
  }

 private:
  void read_chunk(std::string_view id, ByteReader& in) {
    if (id == "SIZE") {
      size_ = in.fixed<VoxVector>();
      if (std::any_of(size_.begin(), size_.end(), [](auto side) { return side < 0 || side > 65536; })) in.reject();
    } else if (id == "XYZI") {
      scene_.models.push_back({size_, in.raw(std::uint64_t{in.fixed<std::uint32_t>()} * 4)});
      if (size_[0] < 0) in.reject();
    } else if (id == "RGBA") {
      for (std::size_t index = 1; index < scene_.palette.size(); ++index) {
        scene_.palette[index] = __builtin_bswap32(in.fixed<std::uint32_t>()) >> 8;
      }
    } else if (id == "LAYR") {
      const auto layer = in.fixed<std::int32_t>();
      if (read_attributes(in).hidden && layer >= 0) hidden_layers_.insert(layer);
    } else if (id == "nTRN" || id == "nGRP" || id == "nSHP") {
      const auto node = in.fixed<std::int32_t>();
      nodes_[node] = read_node(id, in);
    }
  }

  static VoxNode read_node(std::string_view id, ByteReader& in) {
    VoxNode node{.hidden = read_attributes(in).hidden};
    if (id == "nTRN") {
      node.children = {in.fixed<std::int32_t>()};
      in.raw(4);
      node.layer = in.fixed<std::int32_t>();
      if (in.fixed<std::uint32_t>() > 0 && !read_transform(read_attributes(in), node.transform)) in.reject();
    } else if (id == "nGRP") {
      for (auto left = in.fixed<std::uint32_t>(); left > 0 && in.ok(); --left) {
        node.children.push_back(in.fixed<std::int32_t>());
      }
    } else if (in.fixed<std::uint32_t>() > 0) {
      node.model = in.fixed<std::uint32_t>();
    }
    return node;
  }

  Result<void> walk(std::int32_t id, const VoxTransform& above, int depth) {
    const auto found = nodes_.find(id);
    if (found == nodes_.end()) return fail(Errc::corrupt, "its scene lacks node " + std::to_string(id));
    if (depth > vox_depth_max) return fail(Errc::corrupt, "its scene loops, or nests past the limit of 256 levels");
    if (++visits_ > vox_visits_max) return fail(Errc::too_large, "its scene passes the limit of 4 million nodes");
    const VoxNode& node = found->second;
    if (node.hidden || hidden_layers_.count(node.layer) != 0) {
      ++scene_.hidden;
      return {};
    }
    const VoxTransform transform = compose(above, node.transform);
    for (const std::int32_t offset : transform.offset) {
      if (std::abs(offset) > vox_offset_max) return fail(Errc::too_large, "its scene reaches outside any world");
    }
    if (node.model >= 0) return add_instance(static_cast<std::uint32_t>(node.model), transform);
    for (const std::int32_t child : node.children) {
      if (auto walked = walk(child, transform, depth + 1); !walked) return walked;
    }
    return {};
  }

  Result<void> add_instance(std::uint32_t model, VoxTransform transform) {
    if (model >= scene_.models.size()) return fail(Errc::corrupt, "its scene lacks model " + std::to_string(model));
    // A model turns about its middle, and a voxel is placed by its own middle, which a mirror takes one lower.
    for (int i = 0; i < 3; ++i) {
      const std::int32_t middle = scene_.models[model].size[transform.axis[i]] / 2;
      transform.offset[i] += transform.sign[i] > 0 ? -middle : middle - 1;
    }
    scene_.instances.push_back({model, transform});
    return {};
  }

  VoxScene scene_;
  VoxVector size_{-1, -1, -1};
  std::map<std::int32_t, VoxNode> nodes_;
  std::set<std::int32_t> hidden_layers_;
  std::size_t visits_ = 0;
};

}  // namespace

Result<VoxScene> parse_vox(Bytes file) {
  ByteReader in(file);
  if (text_of(in.raw(4)) != "VOX ")
    return fail(Errc::corrupt, "it is not a MagicaVoxel file: it lacks the mark 'VOX '");
  in.raw(4);  // Versions differ only in which chunks they know.
  const std::string_view main = text_of(in.raw(4));
  const auto content_bytes = in.fixed<std::uint32_t>(), child_bytes = in.fixed<std::uint32_t>();
  if (in.ok() && main != "MAIN") return fail(Errc::corrupt, "it does not begin with a MAIN chunk");
  in.raw(content_bytes);
  const Bytes children = in.raw(child_bytes);
  if (!in.ok()) return fail(Errc::corrupt, "it is cut short");
  return VoxParser().parse(children);
}

}  // namespace worldhold::formats
