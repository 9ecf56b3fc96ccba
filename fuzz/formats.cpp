// The readers of other tools' files.
#include <sqlite3.h>

#include <fstream>

#include "builders.hpp"
#include "parser.hpp"
#include "worldhold/formats/import.hpp"
#include "worldhold/voxel/voxel_data.hpp"

namespace worldhold::formats::build {
namespace {

namespace fs = std::filesystem;

using fuzz::Parser;

fs::path scratch_file(const string& name, const string& bytes) {
  static const fs::path folder = fs::canonical("/proc/self/exe").parent_path() / "../scratch";
  fs::create_directories(folder);
  std::ofstream(folder / name, std::ios::binary) << bytes;
  return folder / name;
}

void import_path(const fs::path& path, std::size_t salt) {
  const auto import = Import::open(path, {.quarter_turns = static_cast<int>(salt % 4), .height_map_voxels = 40});
  if (import) (void)import->read(salt % 3 == 0 ? std::optional(VoxelPos{-5, 3, 30}) : std::nullopt, nullptr);
}

Parser file_parser(const string& name, Strings seeds, const std::function<string(const string&)>& wrap = {}) {
  return {std::move(seeds),
          [=](const string& input) { import_path(scratch_file(name, wrap ? wrap(input) : input), input.size()); }};
}

string map_with(const string& blob) {
  sqlite3* database = nullptr;
  sqlite3_open(":memory:", &database);
  sqlite3_exec(database, "PRAGMA page_size = 512; CREATE TABLE blocks (pos INT PRIMARY KEY, data BLOB)", {}, {}, {});
  sqlite3_stmt* insert = nullptr;
  sqlite3_prepare_v2(database, "INSERT INTO blocks VALUES (4097, ?)", -1, &insert, nullptr);
  sqlite3_bind_blob64(insert, 1, blob.data(), blob.size(), nullptr);
  sqlite3_step(insert);
  sqlite3_finalize(insert);
  sqlite3_int64 size = 0;
  std::uint8_t* bytes = sqlite3_serialize(database, "main", &size, 0);
  string file(bytes, bytes + size);
  sqlite3_free(bytes);
  sqlite3_close(database);
  return file;
}

/// Deflates whatever follows a '~', up to the next.
string deflate_marked(const string& input) {
  string out;
  bool packed = false;
  for (std::size_t start = 0, end = 0; start <= input.size(); start = end + 1, packed = !packed) {
    end = std::min(input.find('~', start), input.size());
    out += packed ? deflated(input.substr(start, end - start)) : input.substr(start, end - start);
  }
  return out;
}

/// A version 29 block gets its node arrays at the '~', so that inputs stay small.
string map_block(const string& input) {
  MapBlock block;
  block.nodes[7] = {1, 0, 3};
  const std::size_t mark = input.find('~');
  if (mark == string::npos) return input;
  if (input[0] != 29)
    return input.substr(0, mark) + deflated(node_arrays(block.nodes)) + deflate_marked(input.substr(mark));
  return input[0] + zstd_packed(input.substr(1, mark - 1) + node_arrays(block.nodes) + input.substr(mark + 1));
}

std::map<string, Parser> all_parsers() {
  const string chest = text("id", "chest") + xyz(1, 0, 0);
  const string sponge_chest =
      list("BlockEntities", {sponge_pos(1, 0, 0) + text("Id", "chest") + compound("Data", chest)});
  const Strings states{"air", "rail[shape=north_east,rotation=3]"};
  const Strings palette{text("Name", "air"), text("Name", "log") + compound("Properties", text("axis", "x"))};
  const string uniform = modern_chunk({uniform_section(0, "stone")}, list("block_entities", {chest}));
  const Strings chunks{
      uniform, modern_chunk({modern_section(-1, palette, cycle(4096, 2), 4)}),
      level_chunk({int8("Y", 0) + list("Palette", palette) + longs("BlockStates", cycle(4096, 2), 5, Packing::tight)}),
      level_chunk({int8("Y", 2) + bytes("Blocks", string(4096, 1)) + bytes("Add", string(2048, 0))})};
  const MapBlock block{.names = {"air", "a:b"}, .metadata = node_metadata(2, 7, "hi")};
  const string tail = MapBlock::objects();
  const string vox_graph = vox_transform(0, 1, {"_r", "17", "_t", "1 -2 3"}) + vox_group(1, {2, 2}) + vox_shape(2, 0);
  const std::vector<VoxelDatum> data{{3, DatumKind::game, Buffer(40, 7)}, {900, DatumKind::luanti, {1, 2}}};

  return {
      {"vox", file_parser("a.vox", {vox_file(vox_model(2, 2, 2, {0, 1, 0, 5, 1, 1, 1, 9}) + vox_graph)})},
      {"schem", file_parser("a.schem", {sponge2(sponge_size(2, 1, 2), states, {0, 1, 1, 0}, sponge_chest),
                                        sponge3(sponge_size(40, 1, 2), states, cycle(80, 2), sponge_chest),
                                        gzipped(sponge2(sponge_size(1, 1, 1), states, {1}))})},
      {"litematic",
       file_parser("a.litematic", {litematic(litematic_region("a", xyz(0, 1, 0), xyz(3, -4, 3), palette, cycle(36, 2),
                                                              2, list("TileEntities", {chest})))})},
      {"region", file_parser("a.mca", {region({{0, "\3" + modern_chunk({}, int32("xPos", 0) + int32("zPos", 0))},
                                               {1, "\4" + lz4_stream(uniform)},
                                               {2, "\1" + gzipped(uniform)}})})},
      {"chunk", file_parser("r.0.0.mca", chunks,
                            [](const string& input) {
                              return region({{0, "\3" + input}});
                            })},
      {"mts", file_parser("a.mts", {mts_head(4, 2, 1, 1, {"air", "a:b"}) + "~" + node_arrays({{0, 0}, {1, 127, 2}})},
                          deflate_marked)},
      {"map-block", file_parser("block.sqlite",
                                {big(29, 1) + string(3, 0) + block.name_table() + "\2\2~" + block.metadata + tail +
                                     MapBlock::timers(),
                                 big(25, 1) + string(1, 0) + "\2\2~" + node_metadata(1, 7, "hi") + "~" + tail +
                                     block.name_table() + MapBlock::timers()},
                                [](const string& input) { return map_with(map_block(input)); })},
      {"sqlite", file_parser("a.sqlite", {map_with(block.blob(28))})},
      {"png", file_parser("a.png", {big(2, 4) + big(1, 4) + big(16, 1) + string(5, 0) + "abcd"},
                          [](const string& input) {
                            const string pixels = deflated(input.substr(std::min<std::size_t>(input.size(), 13)));
                            return "\x89PNG\r\n\x1a\n" + png_chunk("IHDR" + input.substr(0, 13)) +
                                   png_chunk("PLTEaaabbb") + png_chunk("IDAT" + pixels) + png_chunk("IEND");
                          })},
      {"materials",
       {{"['*:door[*]']\ncolour = '#112233'\nopacity = 9\nsolid = true\n"},
        [](const string& input) {
          MaterialStyles styles;
          if (styles.add_rules(scratch_file("a.toml", input))) styles.traits("a:door[open=true]");
        }}},
      {"voxel-data",
       {{string(text_of(encode_voxel_data(data).value()))},
        [](const string& input) {
          const auto decoded = decode_voxel_data(bytes_of(input));
          if (decoded)
            ensure(decode_voxel_data(encode_voxel_data(*decoded).value()).value() == *decoded, "a round trip");
        }}},
  };
}

}  // namespace
}  // namespace worldhold::formats::build

worldhold::fuzz::Parsers worldhold::fuzz::import_parsers() { return formats::build::all_parsers(); }
