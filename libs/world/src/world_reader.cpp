#include "worldhold/world/world_reader.hpp"

#include "overlays.hpp"
#include "worldhold/base/fields.hpp"
#include "worldhold/base/hash_map.hpp"

namespace worldhold {
namespace {

constexpr std::size_t chunks_a_call = 2048;

tl::unexpected<Error> strange_answer() {
  return fail(Errc::invalid_argument, "the server's answer makes no sense; is it another version of Worldhold?");
}

}  // namespace

Result<WorldReader> WorldReader::open(AdminLink& link) {
  const auto body = link.call({"GET", "/admin/terrain"});
  if (!body) return fail(body.error());
  const auto land = from_bytes<std::pair<TerrainSettings, VoxelPos>>(bytes_of(*body));
  if (!land) return strange_answer();
  return Generator::create(land->first).and_then([&](const Generator& generator) {
    WorldReader reader(link, generator, land->second);
    return reader.fetch_materials(0).map([&] { return reader; });
  });
}

Result<void> WorldReader::fetch_materials(std::size_t first) {
  const auto body = link_->call({"GET", "/admin/materials", {{"from", std::to_string(first)}}});
  if (!body) return fail(body.error());
  for (ByteReader reader(bytes_of(*body)); !reader.finished(); ++first) {
    const Material material = read_material(reader);
    const auto id = materials_.add(material);
    if (!reader.ok() || !id || *id != first) return strange_answer();
    materials_.set_traits(*id, material.traits);
  }
  return {};
}

Result<std::vector<ChunkPos>> WorldReader::stored_chunks(const ChunkBox& box) {
  const auto body = link_->call(
      {"GET", "/admin/chunks", {{"box", to_string(origin_of(box.min)) + ":" + to_string(origin_of(box.max))}}});
  if (!body) return fail(body.error());
  std::vector<ChunkPos> chunks;
  for (ByteReader reader(bytes_of(*body)); !reader.finished();) {
    chunks.push_back(read_pos<ChunkPos>(reader));
    if (!reader.ok()) return strange_answer();
  }
  return chunks;
}

Result<void> WorldReader::read_records(std::span<const ChunkPos> chunks, const VisitRecord& visit) {
  // The server answers as many as fit its reply.
  while (!chunks.empty()) {
    Buffer asked;
    ByteWriter writer(asked);
    for (const ChunkPos pos : chunks.first(std::min(chunks.size(), chunks_a_call))) write_pos(writer, pos);
    const auto body = link_->call({"POST", "/admin/chunks/read", {}, std::string(text_of(asked))});
    if (!body) return fail(body.error());
    ByteReader reader(bytes_of(*body));
    if (reader.fixed<std::uint32_t>() > materials_.size()) {
      if (auto fetched = fetch_materials(materials_.size()); !fetched) return fetched;
    }
    do {
      const Bytes bytes = reader.sized();
      if (!reader.ok() || chunks.empty()) return strange_answer();
      const ChunkPos pos = chunks.front();
      auto visited = bytes.empty()
                         ? visit(pos, std::nullopt)
                         : parse_record(bytes).and_then([&](const ChunkRecord& record) { return visit(pos, record); });
      if (!visited) return visited;
      chunks = chunks.subspan(1);
    } while (!reader.finished());
  }
  return {};
}

Result<void> WorldReader::read_voxels(std::span<const ChunkPos> chunks, const VisitVoxels& visit) {
  world::Overlays overlays(generator_);
  return read_records(chunks, [&](ChunkPos pos, const std::optional<ChunkRecord>& record) -> Result<void> {
    const auto voxels = overlays.visible(pos, record);
    if (!voxels) return world::chunk_error(pos, voxels.error());
    const Bytes data = record ? record->data : Bytes();
    if (!generator_.is_smooth()) return visit(pos, **voxels, data);
    const auto plain = std::make_unique<DenseChunk>(**voxels);
    keep_materials_only(*plain);
    return visit(pos, *plain, data);
  });
}

Result<std::vector<MaterialId>> WorldReader::read_positions(std::span<const VoxelPos> positions) {
  // Each chunk is read once, and finds its positions through a chain of indexes.
  constexpr std::size_t end_of_chain = SIZE_MAX;
  std::vector<ChunkPos> chunks;
  HashMap<ChunkPos, std::size_t> first_in_chunk;
  std::vector<std::size_t> next_in_chunk(positions.size());
  for (std::size_t i = 0; i < positions.size(); ++i) {
    auto [entry, added] = first_in_chunk.try_emplace(chunk_of(positions[i]), end_of_chain);
    if (added) chunks.push_back(entry->first);
    next_in_chunk[i] = std::exchange(entry.value(), i);
  }
  std::vector<MaterialId> found(positions.size());
  world::Overlays overlays(generator_);
  const auto answer = [&](ChunkPos pos, const std::optional<ChunkRecord>& record) -> Result<void> {
    const std::optional<MaterialId> only = overlays.plainly_uniform(pos, record);
    const Result<const DenseChunk*> voxels = only ? nullptr : overlays.visible(pos, record);
    if (!voxels) return world::chunk_error(pos, voxels.error());
    for (std::size_t i = first_in_chunk.at(pos); i != end_of_chain; i = next_in_chunk[i]) {
      found[i] = materials_.material_of(only ? *only : (**voxels)[index_in_chunk(positions[i])]);
      if (found[i] >= materials_.size())
        return world::chunk_error(pos, {Errc::corrupt, "it holds an unknown material"});
    }
    return {};
  };
  return read_records(chunks, answer).map([&] { return std::move(found); });
}

}  // namespace worldhold
