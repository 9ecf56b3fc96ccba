#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "worldhold/base/bytes.hpp"
#include "worldhold/base/ids.hpp"
#include "worldhold/base/time.hpp"
#include "worldhold/motion/entity.hpp"
#include "worldhold/motion/step.hpp"
#include "worldhold/terrain/generator.hpp"
#include "worldhold/voxel/brush.hpp"
#include "worldhold/voxel/chunk_record.hpp"
#include "worldhold/voxel/item.hpp"
#include "worldhold/voxel/levels.hpp"
#include "worldhold/voxel/refusal.hpp"

// What travels on the reliable lanes. A message is its place in its variant, then its fields in the order declared
// here, so new messages go at the end. A view points into the bytes that it was read from.
namespace worldhold::protocol {

/// Agreed when the client asks for its token.
inline constexpr std::uint32_t version = 1;

/// The first message. The avatar is in the world.
struct Welcome {
  EntityId entity{};
  TerrainSettings terrain;
  MotionRules motion;
  std::uint16_t entity_range_m = 0;
  std::uint16_t terrain_range_m = 0;
  std::uint16_t reach_m = 0;
  std::uint16_t payload_bytes = 1200;  // The most that either side sends at once.
  std::uint32_t visible_max = 16384;   // Entities.
  bool free_building = true;           // Or else placing a voxel takes an item.
  std::uint16_t horizon_m = 0;
  std::uint8_t brush_m = 0;  // 0 unless the world is smooth.
};

/// The last message.
struct Goodbye {
  std::string_view reason;
};

/// They take the ids from `first` on.
struct Materials {
  MaterialId first = 0;
  std::vector<Material> materials;
};

/// A chunk's place in its sector: x, z and y, two bits each.
using ChunkInSector = std::uint8_t;
inline constexpr int chunks_in_sector = 64;
constexpr ChunkInSector place_in_sector(ChunkPos p) {
  return static_cast<ChunkInSector>((p.x & 3) | (p.z & 3) << 2 | (p.y & 3) << 4);
}
constexpr ChunkPos chunk_at(SectorPos sector, ChunkInSector place) {
  return regrid<chunk_bits>(sector) + ChunkPos{place & 3, place >> 4 & 3, place >> 2 & 3};
}

struct ListedChunk {
  ChunkInSector place = 0;
  ChunkVersion version;
};

/// The sector's touched chunks; the rest are as generated. Its edits follow until SectorDropped.
struct SectorListing {
  SectorPos sector;
  std::vector<ListedChunk> chunks;
};

/// The client will hear no more of this sector until its next listing.
struct SectorDropped {
  SectorPos sector;
};

struct EditedChunk {
  ChunkInSector place = 0;
  std::uint32_t run_change = 0;  // The run of the version that the edits apply to, xor SectorEdits::run: mostly 0.
  std::uint64_t count = 0;       // Of that version. The edits make (SectorEdits::run, count + 1).
  std::uint32_t edit_count = 0;
  std::vector<Stroke> strokes;
};

struct SectorEdits {
  SectorPos sector;
  std::uint32_t run = 0;
  std::vector<EditedChunk> chunks;
  std::vector<VoxelEdit> edits;  // Those of each chunk in turn.
};

/// The answer to WantChunk: the bytes as they are stored, and the edits since, which together make `version`.
struct ChunkData {
  ChunkPos pos;
  ChunkVersion version;
  Bytes record;  // Empty when nothing is stored.
  std::vector<VoxelEdit> edits;
};

/// The other answer to WantChunk: it is out of the client's range, or the server cannot read it.
struct ChunkUnavailable {
  ChunkPos pos;
};

/// The end of a request: refused, or with Refusal::none saved.
struct Outcome {
  std::uint32_t request = 0;
  Refusal refusal = Refusal::none;
  std::string_view reason;  // The game's own words, if it gave any.
};

struct Chat {
  std::string_view name;
  std::string_view text;
};

/// The answer to WantName; empty if the entity has gone.
struct Name {
  EntityId entity{};
  std::string_view name;
};

/// Where the world's assets are. Sent after Welcome if there are any, and with each new version.
struct AssetsChanged {
  std::string_view url;  // Without a scheme, it is relative to the server's.
  Bytes public_key;
  std::uint64_t version = 0;
};

/// Sent each second in place of Welcome, while the server is full. The first place is 1.
struct Waiting {
  std::uint32_t place = 0;
};

/// Replaces the list, whose order gives the ids. Fields that only the server knows are left out.
struct EntityTypes {
  std::vector<EntityType> types;
};

/// The fields that only an entity's owner is told.
struct OwnFields {
  EntityId entity{};
  Bytes fields;
};

/// From that tick on the entity is gone, or hidden from this client. The pages would take longer to tell.
struct Vanished {
  EntityId entity{};
  Tick tick = 0;
};

/// Something that has happened, in the game's own terms.
struct GameEvent {
  std::string_view name, data;
  VoxelPos at;
};

/// A piece of world-wide state. An empty value takes it away.
struct Fact {
  std::string_view key, value;
};

/// Asks the client to run find_path on its own copy of the land.
struct PathJob {
  std::uint32_t job = 0;
  VoxelPos from, to;
};

/// How far the client is sent edits from now on, in place of Welcome::terrain_range_m.
struct TerrainRange {
  std::uint16_t metres = 0;
};

/// The answer to WantNode.
struct NodeData {
  NodePos node;
  bool refused = false;  // It is out of the client's view, or the server cannot read it.
  std::array<std::uint32_t, 8> stamps{};
  std::optional<Bytes> voxels;  // Absent unless they were asked for, and are other than the client's.
};

using ServerMessage =
    std::variant<Welcome, Goodbye, Materials, SectorListing, SectorDropped, SectorEdits, ChunkData, ChunkUnavailable,
                 Outcome, Chat, Name, AssetsChanged, InventoryView, TradeView, ContainerView, Waiting, EntityTypes,
                 OwnFields, Vanished, GameEvent, Fact, PathJob, TerrainRange, NodeData>;

struct Edit {
  std::uint32_t request = 0;
  VoxelPos pos;
  MaterialId material = 0;
};

/// A client may have this many WantChunk unanswered.
inline constexpr std::size_t chunks_wanted_max = 256;

struct WantChunk {
  ChunkPos pos;
  bool whole = false;  // With the generated land filled in, for a client without the generator.
};

struct WantName {
  EntityId entity{};
};

inline constexpr std::size_t chat_bytes_max = 256;

struct Say {
  std::string_view text;
};

/// Answered by an Outcome, which follows the views that the action has changed.
struct UseItems {
  std::uint32_t request = 0;
  ItemAction action;
};

inline constexpr std::size_t act_bytes_max = 512, act_arguments_max = 16;

/// One of the game's own actions, answered by an Outcome. Its name and arguments take act_bytes_max together at most.
struct Act {
  std::uint32_t request = 0;
  Tick seen = 0;  // The tick as of which the player saw the nearest entities.
  Look look;
  std::string name;
  std::vector<std::string> arguments;
};
bool fits(const Act& act);

/// The answer to PathJob.
struct PathFound {
  std::uint32_t job = 0;
  std::optional<std::vector<VoxelPos>> path;  // Absent if the client's land is not up to date.
};

/// Answered by an Outcome.
struct Sculpt {
  std::uint32_t request = 0;
  Brush brush;
};

/// A client may have this many WantNode unanswered.
inline constexpr std::size_t nodes_wanted_max = 64;

struct WantNode {
  NodePos node;
  std::optional<std::uint32_t> held;  // The stamp_of the voxels that the client has. Absent: it needs none.
  bool operator==(const WantNode&) const = default;
};

using ClientMessage = std::variant<Edit, WantChunk, WantName, Say, UseItems, Act, PathFound, Sculpt, WantNode>;

/// Appends the message, with its length in front, as a lane carries it.
void encode(const ServerMessage& message, Buffer& out);
void encode(const ClientMessage& message, Buffer& out);

/// Takes what LaneReceiver::next gives. Nothing if the bytes are not exactly one message.
std::optional<ServerMessage> decode_server_message(Bytes bytes);
std::optional<ClientMessage> decode_client_message(Bytes bytes);

}  // namespace worldhold::protocol
