// The readers of what Worldhold itself has stored or published.
#include <zstd.h>

#include "page.hpp"
#include "parser.hpp"
#include "worldhold/assets/format.hpp"
#include "worldhold/history/block.hpp"
#include "worldhold/model/ledger.hpp"
#include "worldhold/model/record.hpp"
#include "worldhold/voxel/codec.hpp"

namespace worldhold::fuzz {
namespace {

using std::string;

string as_text(const Buffer& bytes) { return string(text_of(bytes)); }

/// With no terminator behind it, so that reading past its end is noticed.
Parser of_bytes(std::vector<string> seeds, void (*run)(Bytes)) {
  return {std::move(seeds), [run](const string& input) { run(Buffer(input.begin(), input.end())); }};
}

string record_of(MaterialId (*voxel_at_index)(int)) {
  DenseChunk voxels;
  for (int index = 0; index < chunk_volume; ++index) voxels[index] = voxel_at_index(index);
  Buffer encoded, record;
  encode_voxels(voxels, encoded);
  encode_record({.version = {1, 2}, .voxels = encoded}, record);
  return as_text(record);
}

Parser chunk_records() {
  return of_bytes(
      {record_of([](int) -> MaterialId { return 1; }), record_of([](int i) -> MaterialId { return i == 99; }),
       record_of([](int i) -> MaterialId { return i < 900 ? i % 7 : 0; }),
       record_of([](int i) { return i < 200 ? smooth_voxel(1, i) : as_generated; })},
      [](Bytes input) {
        static DenseChunk voxels, again;
        const auto record = parse_record(input);
        if (!record || !decode_voxels(record->voxels, voxels)) return;
        Buffer encoded;
        encode_voxels(voxels, encoded);
        ensure(decode_voxels(encoded, again) && again == voxels, "a round trip");
      });
}

Parser store_records() {
  store::Page page;
  page.set(3, {77});
  Buffer value(page.encoded_bytes());
  page.encode(value, 0);
  const store::Header header{.value_bytes = static_cast<std::uint32_t>(value.size())};
  Buffer record(header.record_bytes());
  store::write_record(record.data(), header, value, store::salt_at(0, 0));
  return of_bytes({as_text(record), as_text(value)}, [](Bytes input) {
    Buffer read;
    store::scan_record(input, 0, 0, read);
    store::read_record(input, store::salt_at(0, 0), store::key_of({}), read);
    int level = store::root_level + 1;
    store::peek_page(input, 0, 3, level);
    store::Page().decode(input, 0);
  });
}

Parser journal_records() {
  Record record{.position = 1,
                .materials = {{"a", {}}},
                .chunks = {{{1, 2, 3}, {1, 1}, 1}},
                .edits = {{5, 0, 1}},
                .entries = {{"k", "v"}}};
  ByteWriter items(record.items);
  write_change(items, Transfer{});
  write_change(items, Receipt{});
  write_change(items, Sighting{});
  write_change(items, SightedRemnant{.remnant = {VoxelBox{}, "claim"}});
  write_change(items, Holder{});
  RecordRun run;
  run.append(record);
  run.append({.position = 2, .publication = Publication{.ids = {1, 2}}});
  return of_bytes({as_text(run.bytes)}, [](Bytes input) {
    (void)RecordRun{1, 2, {input.begin(), input.end()}}.for_each([](const Record& read) -> Result<void> {
      (void)read_changes(read.items, {[](Transfer&) {}, [](Receipt&) {},
                                      [](HolderId, Bytes image) {
                                        Holder holder;
                                        (void)read_holder_image(image, holder);
                                      }});
      return {};
    });
  });
}

Parser history_blocks() {
  const std::vector<history::Event> events{{.index = 4, .after = 2},
                                           {.chunk = {1, 0, 0}, .kind = history::Event::Kind::items},
                                           {.kind = history::Event::Kind::remnant, .detail = "data"}};
  const Buffer block = history::encode_block(events);
  Buffer columns(1024);
  columns.resize(ZSTD_decompress(columns.data(), columns.size(), &block[1], block.size() - 1));
  return of_bytes({as_text(columns)}, [](Bytes input) {
    Buffer packed(1 + ZSTD_compressBound(input.size()), 1);
    packed.resize(1 + ZSTD_compress(&packed[1], packed.size() - 1, input.data(), input.size(), -5));
    (void)history::decode_block(packed, [](const history::Event&) {});
  });
}

Parser manifests() {
  const assets::Blob blob{.size = 9, .stored_size = 9};
  assets::PageWriter page;
  for (const char* name : {"a/b.png", "a/c.png"}) page.add({name, assets::Entry::Kind::whole, 9, blob});
  return of_bytes(
      {as_text(assets::encode_root({})), as_text(page.bytes()), as_text(assets::encode_pieces({blob, blob})),
       as_text(assets::encode_zones({{"town", {0}, 1, 9, blob}})), as_text(assets::encode_ranges({{"a", "b"}})),
       as_text(assets::encode_history({{1, blob}}))},
      [](Bytes input) {
        for (assets::PageReader reader(input); reader.next() != nullptr;) {
        }
        (void)assets::decode_root(input);
        (void)assets::decode_pieces(input, 18);
        (void)assets::decode_zones(input);
        (void)assets::decode_ranges(input);
        (void)assets::decode_history(input);
      });
}

}  // namespace

Parsers storage_parsers() {
  return {{"chunk-record", chunk_records()},
          {"store-record", store_records()},
          {"journal", journal_records()},
          {"history", history_blocks()},
          {"manifest", manifests()}};
}

}  // namespace worldhold::fuzz
