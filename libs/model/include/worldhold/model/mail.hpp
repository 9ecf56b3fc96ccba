#pragma once

#include <memory>
#include <vector>

#include "worldhold/model/cluster.hpp"
#include "worldhold/model/ledger.hpp"
#include "worldhold/motion/collision.hpp"

// What passes between the simulation and its storage. Each request gets exactly one answer.
namespace worldhold {

struct ChunkRequest {
  ChunkPos pos;
  std::uint32_t ticket = 0;
  bool with_voxels = false;           // Editing needs them; moving does not.
  std::optional<ChunkVersion> known;  // If this is what is stored, the answer holds nothing but that version.
};

struct LoadedChunk {
  ChunkRequest request;
  bool damaged = false;
  ChunkVersion version;
  CollisionChunk collision;
  std::unique_ptr<Chunk> voxels;  // The land with its overlay applied.
  VoxelMask touched;              // With the voxels: those that are not as generated.
};

struct AvatarRequest {
  SessionId session{};
  AvatarId avatar{};
};

struct LoadedAvatar {
  SessionId session{};
  Result<StoredAvatar> avatar;  // An error's message is for the player.
  Role role = Role::player;
};

struct LoadedHolder {
  HolderId id{};
  std::optional<Holder> holder;  // Empty if it was never stored. Absent: it cannot be read.
};

/// How far storage has come.
struct Progress {
  JournalPosition committed = 0, chunks_stored = 0, players_stored = 0;
  Refusal refusing = Refusal::none;
  bool fenced = false;  // Another server owns the world now.
  std::int64_t time_ms = 0;
};

struct Inbox {
  Progress progress;
  std::vector<LoadedChunk> chunks;
  std::vector<LoadedAvatar> avatars;
  std::vector<LoadedHolder> holders;
  ClusterInbox cluster;
};

/// Storage takes these in the order of the lists, so that a load never overtakes a save.
struct Outbox {
  std::vector<Material> new_materials;
  RecordRun records;
  std::vector<StoredAvatar> saves;
  std::vector<ChunkRequest> chunks;
  std::vector<AvatarRequest> avatars;
  std::vector<HolderId> holders;
  std::vector<std::string> log;
  Buffer tape;  // While recording.
  ClusterOutbox cluster;
};

}  // namespace worldhold
