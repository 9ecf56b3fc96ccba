#pragma once

#include <lz4.h>
#include <xxhash.h>
#include <zlib.h>
#include <zstd.h>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

// Makes small files of each format from its specification, and shares no code with the readers or the writers.
namespace worldhold::formats::build {

using std::string;
using Strings = std::vector<string>;
using Numbers = std::vector<std::uint32_t>;

inline string big(std::int64_t value, int bytes) {
  string out;
  while (bytes-- > 0) out += static_cast<char>(value >> 8 * bytes);
  return out;
}
inline string little(const std::vector<std::int64_t>& values) {
  string out;
  for (const std::int64_t value : values) {
    for (int shift = 0; shift < 32; shift += 8) out += static_cast<char>(value >> shift);
  }
  return out;
}
inline string short_text(const string& text) { return big(std::ssize(text), 2) + text; }

inline string deflated(string plain, int window_bits = 15) {
  z_stream stream{};
  deflateInit2(&stream, 1, Z_DEFLATED, window_bits, 8, Z_DEFAULT_STRATEGY);
  string packed(deflateBound(&stream, plain.size()), 0);
  stream.next_in = reinterpret_cast<Bytef*>(plain.data());
  stream.avail_in = plain.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  deflate(&stream, Z_FINISH);
  deflateEnd(&stream);
  return packed.substr(0, stream.total_out);
}
inline string gzipped(const string& plain) { return deflated(plain, 31); }
inline string zstd_packed(const string& plain) {
  string packed(ZSTD_compressBound(plain.size()), 0);
  return packed.substr(0, ZSTD_compress(packed.data(), packed.size(), plain.data(), plain.size(), 1));
}
/// The first block is compressed, and the second is not.
inline string lz4_stream(const string& plain) {
  const auto block = [](char token, const string& stored, const string& part) {
    const std::int64_t hash = part.empty() ? 0 : XXH32(part.data(), part.size(), 0x9747b28c) & 0xfffffff;
    return "LZ4Block" + string(1, token) + little({std::ssize(stored), std::ssize(part), hash}) + stored;
  };
  const string first = plain.substr(0, plain.size() / 2), second = plain.substr(first.size());
  string packed(LZ4_compressBound(static_cast<int>(first.size())), 0);
  packed.resize(LZ4_compress_default(first.data(), packed.data(), static_cast<int>(first.size()),
                                     static_cast<int>(packed.size())));
  return block(0x26, packed, first) + block(0x16, second, second) + block(0x16, "", "");
}

// NBT. A compound is the string of its fields.

inline string tag(int type, const string& name, const string& payload) {
  return big(type, 1) + short_text(name) + payload;
}
inline string int8(const string& name, int value) { return tag(1, name, big(value, 1)); }
inline string int16(const string& name, int value) { return tag(2, name, big(value, 2)); }
inline string int32(const string& name, int value) { return tag(3, name, big(value, 4)); }
inline string bytes(const string& name, const string& all) { return tag(7, name, big(std::ssize(all), 4) + all); }
inline string text(const string& name, const string& value) { return tag(8, name, short_text(value)); }
inline string compound(const string& name, const string& fields) { return tag(10, name, fields + '\0'); }
inline string list(const string& name, const Strings& compounds) {
  string payload = big(compounds.empty() ? 0 : 10, 1) + big(std::ssize(compounds), 4);
  for (const string& fields : compounds) payload += fields + '\0';
  return tag(9, name, payload);
}
inline string xyz(int x, int y, int z) { return int32("x", x) + int32("y", y) + int32("z", z); }
inline string sponge_pos(int x, int y, int z) { return tag(11, "Pos", big(3, 4) + big(x, 4) + big(y, 4) + big(z, 4)); }

enum class Packing { tight, padded };
inline string longs(const string& name, const Numbers& indices, int bits, Packing packing) {
  std::vector<std::uint64_t> words;
  std::size_t at = 0;
  for (const std::uint32_t index : indices) {
    if (packing == Packing::padded && at % 64 + bits > 64) at += 64 - at % 64;
    for (int bit = 0; bit < bits; ++bit, ++at) {
      words.resize(at / 64 + 1);
      words.back() |= std::uint64_t{index >> bit & 1} << at % 64;
    }
  }
  string payload = big(std::ssize(words), 4);
  for (const std::uint64_t word : words) payload += big(static_cast<std::int64_t>(word), 8);
  return tag(12, name, payload);
}

/// 0, 1, ... kinds - 1, 0, 1...
inline Numbers cycle(std::size_t count, std::uint32_t kinds) {
  Numbers indices(count);
  for (std::size_t i = 0; i < count; ++i) indices[i] = i % kinds;
  return indices;
}
inline string numbered(std::size_t number) { return "mod:b" + std::to_string(number); }
inline Strings numbered_palette(std::size_t size) {
  Strings entries;
  while (entries.size() < size) entries.push_back(text("Name", numbered(entries.size())));
  return entries;
}

inline string uniform_section(int y, const string& block) {
  return int8("Y", y) + compound("block_states", list("palette", {text("Name", block)}));
}
inline string modern_section(int y, const Strings& palette, const Numbers& indices, int bits) {
  return int8("Y", y) +
         compound("block_states", list("palette", palette) + longs("data", indices, bits, Packing::padded));
}
inline string modern_chunk(const Strings& sections, const string& more = "") {
  return compound("", int32("DataVersion", 3955) + list("sections", sections) + more);
}
inline string level_chunk(const Strings& sections, const string& more = "") {
  return compound("", compound("Level", list("Sections", sections) + more));
}

/// By slot: the number of a compression, and then the chunk's bytes. The last sector is not filled up.
inline string region(const std::map<int, string>& chunks) {
  string file(8192, 0);
  for (const auto& [slot, chunk] : chunks) {
    file.resize((file.size() + 4095) / 4096 * 4096);
    file.replace(4L * slot, 4, big(std::ssize(file) / 4096, 3) + big((std::ssize(chunk) + 4099) / 4096, 1));
    file += big(std::ssize(chunk), 4) + chunk;
  }
  return file;
}
inline string zlib_chunk(const string& chunk) { return "\2" + deflated(chunk); }

inline string varints(const Numbers& numbers) {
  string out;
  for (std::uint32_t number : numbers) {
    for (; number > 127; number >>= 7) out += static_cast<char>(number | 128);
    out += static_cast<char>(number);
  }
  return out;
}
inline string sponge_size(int x, int y, int z) { return int16("Width", x) + int16("Height", y) + int16("Length", z); }
inline string sponge_palette(const Strings& names) {
  string fields;
  for (int i = 0; i < std::ssize(names); ++i) fields += int32(names[i], i);
  return compound("Palette", fields);
}
inline string sponge2(const string& size, const Strings& names, const Numbers& indices, const string& more = "") {
  return compound("Schematic",
                  int32("Version", 2) + size + sponge_palette(names) + bytes("BlockData", varints(indices)) + more);
}
inline string sponge3(const string& size, const Strings& names, const Numbers& indices, const string& in_blocks = "",
                      const string& more = "") {
  const string blocks = compound("Blocks", sponge_palette(names) + bytes("Data", varints(indices)) + in_blocks);
  return compound("", compound("Schematic", int32("Version", 3) + size + blocks + more));
}
inline string litematic_region(const string& name, const string& position, const string& size, const Strings& palette,
                               const Numbers& indices, int bits, const string& more = "") {
  return compound(name, compound("Position", position) + compound("Size", size) + list("BlockStatePalette", palette) +
                            longs("BlockStates", indices, bits, Packing::tight) + more);
}
inline string litematic(const string& regions) {
  return compound("", int32("Version", 6) + compound("Regions", regions));
}

// MagicaVoxel.

inline string vox_chunk(const string& id, const string& content, const string& children = "") {
  return id + little({std::ssize(content), std::ssize(children)}) + content + children;
}
inline string vox_file(const string& chunks) { return "VOX " + little({150}) + vox_chunk("MAIN", "", chunks); }
inline string vox_model(int x, int y, int z, const std::vector<std::uint8_t>& voxels) {
  return vox_chunk("SIZE", little({x, y, z})) +
         vox_chunk("XYZI", little({std::ssize(voxels) / 4}) + string(voxels.begin(), voxels.end()));
}
inline string vox_dict(const Strings& keys_and_values) {
  string out = little({std::ssize(keys_and_values) / 2});
  for (const string& piece : keys_and_values) out += little({std::ssize(piece)}) + piece;
  return out;
}
inline string vox_transform(int id, int child, const Strings& frame = {}, int layer = 0, const Strings& own = {}) {
  return vox_chunk("nTRN", little({id}) + vox_dict(own) + little({child, -1, layer, 1}) + vox_dict(frame));
}
inline string vox_group(int id, const std::vector<std::int64_t>& children) {
  return vox_chunk("nGRP", little({id, 0, std::ssize(children)}) + little(children));
}
inline string vox_shape(int id, int model) { return vox_chunk("nSHP", little({id, 0, 1, model, 0})); }

// Luanti.

struct Node {
  int content = 0, param1 = 0, param2 = 0;
};
inline string node_arrays(const std::vector<Node>& nodes) {
  string contents, firsts, seconds;
  for (const Node& node : nodes) {
    contents += big(node.content, 2);
    firsts += big(node.param1, 1);
    seconds += big(node.param2, 1);
  }
  return contents + firsts + seconds;
}
inline string mts_head(int version, int x, int y, int z, const Strings& names) {
  string head = "MTSM" + big(version, 2) + big(x, 2) + big(y, 2) + big(z, 2) + string(version >= 3 ? y : 0, 127);
  head += big(std::ssize(names), 2);
  for (const string& name : names) head += short_text(name);
  return head;
}

/// It holds one object and one timer.
struct MapBlock {
  Strings names{"air"};
  std::vector<Node> nodes = std::vector<Node>(4096);
  string metadata = string(1, 0);

  string name_table() const {
    string table = big(-1, 4) + big(0, 1) + big(std::ssize(names), 2);
    for (int i = 0; i < std::ssize(names); ++i) table += big(i, 2) + short_text(names[i]);
    return table;
  }
  static string objects() { return big(0, 1) + big(1, 2) + string(13, 7) + short_text("sheep"); }
  static string timers() { return big(10, 1) + big(1, 2) + string(10, 0); }
  string plain_29() const {
    return string(3, 0) + name_table() + "\2\2" + node_arrays(nodes) + metadata + objects() + timers();
  }
  string blob(int version) const {
    if (version >= 29) return big(version, 1) + zstd_packed(plain_29());
    return big(version, 1) + string(version >= 27 ? 3 : 1, 0) + "\2\2" + deflated(node_arrays(nodes)) +
           deflated(metadata) + objects() + name_table() + timers();
  }
};

/// One node's field and inventory.
inline string node_metadata(int version, int place, const string& value) {
  return big(version, 1) + big(1, 2) + big(place, 2) + big(1, 4) + short_text("text") + big(std::ssize(value), 4) +
         value + string(version - 1, 0) + "List main 1\nItem default:dirt 9\nEndInventoryList\nEndInventory\n";
}

// PNG.

inline string png_chunk(const string& typed) {
  const auto sum = crc32(0, reinterpret_cast<const Bytef*>(typed.data()), typed.size());
  return big(std::ssize(typed) - 4, 4) + typed + big(static_cast<std::int64_t>(sum), 4);
}
inline string png(int width, int height, int depth, int colour_type, const Strings& rows, const string& more = "") {
  string filtered;
  for (const string& row : rows) filtered += '\0' + row;
  return "\x89PNG\r\n\x1a\n" +
         png_chunk("IHDR" + big(width, 4) + big(height, 4) + big(depth, 1) + big(colour_type, 1) + string(3, 0)) +
         more + png_chunk("IDAT" + deflated(filtered)) + png_chunk("IEND");
}

}  // namespace worldhold::formats::build
