#pragma once

#include <atomic>

#include "worldhold/base/hash_map.hpp"
#include "worldhold/model/mail.hpp"
#include "worldhold/model/mailbox.hpp"
#include "worldhold/players/accounts.hpp"

namespace worldhold::players {

/// Writes committed records and saved avatars behind, in batches, and loads what the simulation asks for.
/// It starts no thread. Any thread may call anything.
class Projection {
 public:
  /// `position` is the least that any shard has reached or, for one of a cluster's journals, where that is trimmed.
  Projection(Shards& shards, JournalPosition position) : shards_(shards), position_(position) {}

  // These two never wait for the database.
  void add(const std::shared_ptr<const RecordRun>& records);
  /// Leaves `avatars` empty.
  void save(std::vector<StoredAvatar>& avatars) { saved_.post(avatars); }

  /// Writes all that was added or saved. After an error it is kept for the next call.
  [[nodiscard]] Result<void> write();
  /// Writes, and then gives every server's tables at one and the same journal position.
  [[nodiscard]] Result<std::vector<Shards::Snapshot>> snapshots();

  /// One answer for each request, which turns a banned player away. It sees every earlier save(), written or not.
  std::vector<LoadedAvatar> load(std::span<const AvatarRequest> requests, Accounts& accounts);
  /// It reads the tables alone, so the caller keeps a holder for as long as position() is short of its last change.
  std::vector<LoadedHolder> load(std::span<const HolderId> ids);

  JournalPosition position() const { return position_; }
  std::size_t waiting_bytes() const { return waiting_bytes_; }

 private:
  void gather_saves();
  [[nodiscard]] Result<void> write_waiting();

  Shards& shards_;
  std::atomic<JournalPosition> position_;
  std::atomic<std::size_t> waiting_bytes_ = 0;

  Mailbox<std::shared_ptr<const RecordRun>> added_;
  Mailbox<StoredAvatar> saved_;

  std::mutex unwritten_mutex_;  // Never held across I/O.
  HashMap<AvatarId, StoredAvatar> unwritten_;

  std::mutex write_mutex_;
  std::vector<std::shared_ptr<const RecordRun>> runs_;
};

}  // namespace worldhold::players
