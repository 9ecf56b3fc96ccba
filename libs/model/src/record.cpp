#include "worldhold/model/record.hpp"

#include <array>
#include "worldhold/base/fields.hpp"
#include "worldhold/model/lists.hpp"

namespace worldhold {
namespace {

constexpr std::uint8_t journal_record_format = 1;

void write_edits(ByteWriter& writer, const Record& record) {
  writer.varint(record.chunks.size());
  const RecordedEdit* edit = record.edits.data();
  for (const RecordedChunk& chunk : record.chunks) {
    write_pos(writer, chunk.pos);
    writer.fixed(chunk.version.run);
    writer.varint(chunk.version.count);
    writer.varint(chunk.edit_count);
    const RecordedEdit* end = edit + chunk.edit_count;
    while (edit != end) {
      constexpr std::ptrdiff_t at_once = 256;
      std::array<std::uint8_t, at_once * 20> coded;
      std::uint8_t* out = coded.data();
      for (const RecordedEdit* stop = edit + std::min(end - edit, at_once); edit != stop; ++edit) {
        // The author is written only where it changes.
        const bool new_author =
            edit == record.edits.data() || edit->actor != edit[-1].actor || edit->cause != edit[-1].cause;
        save(out, edit->index);
        out = save_varint(save_varint(save_varint(out + 2, edit->before), edit->after), edit->more * 2U + new_author);
        if (!new_author) continue;
        save(out, edit->cause);
        save(out + 1, edit->actor);
        out += 9;
      }
      writer.raw({coded.data(), out});
    }
  }
}

MaterialId read_material_id(ByteReader& reader) { return static_cast<MaterialId>(reader.varint(as_generated - 1)); }

void read_edits(ByteReader& reader, Record& record) {
  record.chunks.resize(read_count(reader));
  RecordedEdit edit;
  for (RecordedChunk& chunk : record.chunks) {
    chunk = {read_pos<ChunkPos>(reader),
             {reader.fixed<std::uint32_t>(), reader.varint()},
             static_cast<std::uint32_t>(read_count(reader))};
    for (std::uint32_t i = 0; i < chunk.edit_count && reader.ok(); ++i) {
      edit.index = reader.fixed<VoxelIndex>();
      edit.before = read_material_id(reader);
      edit.after = read_material_id(reader);
      const std::uint64_t more_and_flag = reader.varint(2 * chunk_volume - 1);
      edit.more = static_cast<std::uint16_t>(more_and_flag / 2);
      if (more_and_flag % 2 != 0) {
        edit.cause = reader.fixed<Cause>();
        edit.actor = reader.fixed<AvatarId>();
      }
      if (edit.index + edit.more >= chunk_volume) reader.reject();
      record.edits.push_back(edit);
    }
  }
}

void write_publication(ByteWriter& writer, const Publication& publication) {
  writer.fixed(publication.stage);
  writer.fixed(publication.cause);
  write_pos(writer, publication.box.min);
  write_pos(writer, publication.box.max);
  writer.varint(publication.ids.size());
  for (const MaterialId id : publication.ids) writer.varint(id);
}

Publication read_publication(ByteReader& reader) {
  Publication publication{
      reader.fixed<std::uint64_t>(), reader.fixed<Cause>(), {read_pos<VoxelPos>(reader), read_pos<VoxelPos>(reader)}};
  publication.ids.resize(read_count(reader));
  for (MaterialId& id : publication.ids) id = read_material_id(reader);
  return publication;
}

void read_record_body(ByteReader& reader, Record& record) {
  record.clear();
  record.position = reader.varint();
  record.time_ms = reader.zigzag();
  record.first_material = static_cast<MaterialId>(reader.varint(as_generated));
  record.materials.resize(read_count(reader));
  for (Material& material : record.materials) material = read_material(reader);
  read_edits(reader, record);
  if (reader.varint(1) != 0) record.publication = read_publication(reader);
  const Bytes items = reader.sized();
  record.items.assign(items.begin(), items.end());
  read_field(reader, record.entries);
}

}  // namespace

void write_material(ByteWriter& writer, const Material& material) {
  writer.text(material.name);
  writer.fixed(material.traits.rgb << 8 | material.traits.opacity);
  writer.varint((material.traits.solid ? 1 : 0) | (material.traits.liquid ? 2 : 0));
}

Material read_material(ByteReader& reader) {
  const std::string_view name = reader.text();
  const auto rgba = reader.fixed<std::uint32_t>();
  const std::uint64_t flags = reader.varint(3);
  return {std::string(name), {rgba >> 8, static_cast<std::uint8_t>(rgba), (flags & 1) != 0, (flags & 2) != 0}};
}

void Record::clear() {
  clear_all(materials, chunks, edits, items, entries);
  first_material = 0;
  publication.reset();
}

void RecordRun::append(const Record& record) {
  if (empty()) first = record.position;
  last = record.position;
  ByteWriter writer(bytes);
  writer.fixed(journal_record_format);
  writer.varint(record.position);
  writer.zigzag(record.time_ms);
  writer.varint(record.first_material);
  writer.varint(record.materials.size());
  for (const Material& material : record.materials) write_material(writer, material);
  write_edits(writer, record);
  writer.varint(record.publication ? 1 : 0);
  if (record.publication) write_publication(writer, *record.publication);
  writer.sized(record.items);
  write_field(writer, record.entries);
}

void RecordRun::take(RecordRun& later) {
  if (later.empty()) return;
  ensure(empty() || later.first == last + 1, "no record is skipped");
  if (empty()) first = later.first;
  last = later.last;
  move_to_end(bytes, later.bytes);
}

Result<void> RecordRun::for_each(const std::function<Result<void>(const Record&)>& visit) const {
  ByteReader reader(bytes);
  Record record;
  for (JournalPosition position = first; !empty() && position <= last; ++position) {
    if (reader.fixed<std::uint8_t>() > journal_record_format) {
      return fail(Errc::too_new, "the journal was written by a newer version: upgrade Worldhold");
    }
    read_record_body(reader, record);
    if (!reader.ok() || record.position != position) {
      return fail(Errc::corrupt, "record " + std::to_string(position) + " of the journal is damaged");
    }
    if (auto visited = visit(record); !visited) return visited;
  }
  return {};
}

}  // namespace worldhold
