#include <fmt/core.h>
#include <libdeflate.h>

#include <bit>

#include "minecraft.hpp"
#include "sponge.hpp"

namespace worldhold::formats {
namespace {

/// Varints that can be entered at any number, through a mark at every 64th.
class VarintArray {
 public:
  VarintArray() = default;
  explicit VarintArray(Bytes bytes) : bytes_(bytes) {
    marks_.reserve(bytes.size() / stride + 1);
    for (std::size_t at = 0, left = 0; left == 0; size_ += stride - left) {
      marks_.push_back(static_cast<std::uint32_t>(at));
      left = stride;
      at = skip(at, left);
    }
  }

  std::uint64_t size() const { return size_; }

  /// Maps those from number `first` on through the palette. False if one is not in it.
  bool unpack(std::uint64_t first, std::span<const MaterialId> palette, std::span<MaterialId> out) const {
    std::size_t left = first % stride;
    const std::uint8_t* next = &bytes_[skip(marks_[first / stride], left)];
    // Most rows of a large schematic hold only one block.
    if (*next < std::min<std::size_t>(0x80, palette.size()) && std::equal(next + 1, next + out.size(), next)) {
      std::fill(out.begin(), out.end(), palette[*next]);
      return out[0] != as_generated;
    }
    for (MaterialId& voxel : out) {
      std::uint64_t index = *next++;
      if (index >= 0x80) {
        index &= 0x7f;
        for (int shift = 7; next[-1] >= 0x80; shift += 7) {
          if (shift > 28) return false;
          index |= std::uint64_t{*next++ & 0x7fU} << shift;
        }
      }
      if (index >= palette.size() || palette[index] == as_generated) return false;
      voxel = palette[index];
    }
    return true;
  }

 private:
  static constexpr std::size_t stride = 64;

  /// Steps over `count` varints, and leaves in it how many were missing. Each ends in a byte below 0x80.
  std::size_t skip(std::size_t at, std::size_t& count) const {
    for (; count >= 8 && at + 8 <= bytes_.size(); at += 8) {
      count -= std::popcount(~load<std::uint64_t>(&bytes_[at]) & 0x8080808080808080);
    }
    for (; count > 0 && at < bytes_.size(); ++at) count -= bytes_[at] < 0x80 ? 1 : 0;
    return at;
  }

  Bytes bytes_;
  std::vector<std::uint32_t> marks_;
  std::uint64_t size_ = 0;
};

class SpongeSource : public NbtBuild {
 public:
  Result<void> load(Buffer file) {
    const auto root = unpack(std::move(file), "a Sponge schematic");
    if (!root) return fail(root.error());
    const nbt::Tag top = (*root)["Schematic"].or_else(*root);
    const auto [version, width, height, length, blocks, metadata, entities] =
        top.pick("Version", "Width", "Height", "Length", "Blocks", "Metadata", "Entities");
    if (blocks.type == nbt::Type::int8_array) {
      return fail(Errc::corrupt, "it is an old MCEdit schematic, not a Sponge one: save it again with WorldEdit 7");
    }
    if (!width.integer() || !height.integer() || !length.integer()) {
      return fail(Errc::corrupt, "it is not a Sponge schematic: it states no Width, Height and Length");
    }
    if (const int found = version.integer().value_or(0); found > 3) {
      return fail(Errc::too_new,
                  fmt::format("it is a Sponge schematic of version {}, and 3 is the newest known", found));
    }
    const auto side = [](const nbt::Tag& tag) {
      return tag.type == nbt::Type::int16 ? tag.integer().value_or(0) & 0xffff : tag.integer().value_or(0);
    };
    size_ = {side(width), side(height), side(length)};
    if (((size_.x | size_.y | size_.z) & ~0xffff) != 0) return fail(Errc::corrupt, "a side is not from 0 to 65,535");
    outline.format = "Sponge schematic";
    note_left_behind(outline.notes, "entities", entities.list_size());
    // Version 3 gathers the blocks in a compound, which a schematic of entities alone may lack.
    if (volume_of(size_) == 0 || (version.integer() == 3 && !blocks && !top["BlockData"])) return {};
    return load_blocks(blocks.or_else(top), metadata[sponge_true_blocks]);
  }

 private:
  Result<void> load_blocks(const nbt::Tag& blocks, const nbt::Tag& true_blocks) {
    const auto [palette, data, old_data, block_entities, old_block_entities] =
        blocks.pick("Palette", "Data", "BlockData", "BlockEntities", "TileEntities");
    const Bytes bytes = data.or_else(old_data).elements(nbt::Type::int8_array);
    const auto [true_palette, true_data, checksum] = true_blocks.pick("Palette", "Data", "Checksum");
    const bool is_ours =
        checksum && checksum.integer() == static_cast<std::int32_t>(libdeflate_crc32(0, bytes.data(), bytes.size()));

    indices_ = VarintArray(is_ours ? true_data.elements(nbt::Type::int8_array) : bytes);
    if (static_cast<double>(indices_.size()) != volume_of(size_)) {
      return fail(Errc::corrupt, fmt::format("it holds {} blocks, but states a size of {} x {} x {}", indices_.size(),
                                             size_.x, size_.y, size_.z));
    }
    if (auto loaded = load_palette(is_ours ? true_palette : palette, is_ours); !loaded) return loaded;
    const VoxelBox frame = box_at({}, size_);
    outline.frame = frame;
    outline.parts = {frame};

    for (const nbt::Tag& entity : block_entities.or_else(old_block_entities).children()) {
      const auto [pos, id, fields] = entity.pick("Pos", "Id", "Data");
      ByteReader in(pos.elements(nbt::Type::int32_array));
      const VoxelPos p{read_big<std::int32_t>(in), read_big<std::int32_t>(in), read_big<std::int32_t>(in)};
      if (in.finished() && frame.contains(p)) {
        add_block_entity(p, data && fields.type == nbt::Type::compound ? fields : entity, id.text());
      } else {
        note_left_behind(outline.notes, "misplaced block entities", 1);
      }
    }
    return {};
  }

  Result<void> load_palette(const nbt::Tag& palette, bool verbatim) {
    if (palette.type != nbt::Type::compound) return fail(Errc::corrupt, "its palette is missing");
    for (const nbt::Tag& entry : palette.children()) {
      const auto index = static_cast<std::uint32_t>(entry.integer().value_or(-1));
      if (index >= 1 << 24) return fail(Errc::corrupt, "an index of its palette is not from 0 to 16,777,215");
      const auto id = names.id_of(verbatim ? std::string(entry.name) : minecraft_name(entry.name));
      if (!id) return fail(id.error());
      if (index >= palette_.size()) palette_.resize(index + 1, as_generated);
      palette_[index] = *id;
    }
    return {};
  }

  Result<void> paint_blocks(std::size_t part, Canvas& canvas) const override {
    bool known = true;
    canvas.for_each_row(outline.parts[part], [&](VoxelPos start, std::span<MaterialId> row) {
      known &= indices_.unpack((std::uint64_t{1} * start.y * size_.z + start.z) * size_.x + start.x, palette_, row);
    });
    if (!known) return outside_palette();
    return {};
  }

  VoxelPos size_;
  VarintArray indices_;
  std::vector<MaterialId> palette_;  // A gap is as_generated.
};

}  // namespace

Opened open_sponge(Buffer file) { return load_source<SpongeSource>(std::move(file)); }

}  // namespace worldhold::formats
