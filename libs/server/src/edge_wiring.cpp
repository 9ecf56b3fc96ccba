#include "worldhold/server/edge_wiring.hpp"

#include "worldhold/voxel/codec.hpp"

namespace worldhold::server {
namespace {

using Kind = edge::ArchiveQuery::Kind;

Result<Buffer> record_for_client(const World& world, const edge::ArchiveQuery& query) {
  auto stored = world.read_chunk(query.pos);
  if (!stored) return fail(stored.error());
  Result<ChunkRecord> record = *stored ? parse_record(**stored) : ChunkRecord{};
  if (!record) return fail(record.error());
  if (query.kind == Kind::overlay && record->data.empty()) return std::move(*stored).value_or(Buffer());

  Buffer whole;
  if (query.kind == Kind::whole) {
    DenseChunk voxels;
    world.generator().generate(query.pos, voxels);
    if (*stored) {
      DenseChunk overlay;
      if (const auto decoded = decode_voxels(record->voxels, overlay); !decoded) return fail(decoded.error());
      apply_overlay(voxels, overlay);
    }
    encode_voxels(voxels, whole);
    record->voxels = whole;
  }
  // What voxels carry, such as a chest's contents, is not for every passer-by.
  record->data = {};
  Buffer encoded;
  encode_record(*record, encoded);
  return encoded;
}

}  // namespace

edge::EdgeOptions edge_options(const Settings& settings, std::uint8_t number, NodeId node) {
  return {
      .welcome = {.terrain = settings.terrain,
                  .motion = settings.motion,
                  .entity_range_m = static_cast<std::uint16_t>(settings.entity_view_metres),
                  .terrain_range_m = static_cast<std::uint16_t>(settings.terrain_view_metres),
                  .reach_m = static_cast<std::uint16_t>(settings.limits.reach_metres),
                  .payload_bytes = static_cast<std::uint16_t>(settings.datagram_bytes - protocol::sealing_bytes_max),
                  .visible_max = settings.visible_max,
                  .free_building = settings.free_building,
                  .horizon_m = static_cast<std::uint16_t>(settings.horizon_metres),
                  .brush_m = static_cast<std::uint8_t>(settings.motion.smooth ? settings.limits.brush_metres : 0)},
      .bytes_per_second = settings.client_bytes_per_second,
      .number = number,
      .node = node};
}

edge::ArchiveAnswer look_up(const World& world, const edge::ArchiveQuery& query) {
  edge::ArchiveAnswer answer{query, true};
  if (query.kind == Kind::node) {
    if (auto node = world.read_node(query.want.node)) answer = {.query = query, .node = std::move(*node)};
  } else if (query.kind != Kind::listing) {
    if (auto record = record_for_client(world, query)) answer = {.query = query, .record = std::move(*record)};
  } else if (const auto listed = world.list_chunks(chunks_of(sector_of(query.pos)))) {
    answer.failed = false;
    for (const ListedChunk& chunk : *listed)
      answer.listing.push_back({protocol::place_in_sector(chunk.pos), chunk.version});
  }
  return answer;
}

}  // namespace worldhold::server
