#pragma once

#include "chunk_loader.hpp"
#include "chunk_projection.hpp"
#include "databases.hpp"
#include "projections.hpp"
#include "worker.hpp"
#include "worldhold/players/projection.hpp"

namespace worldhold::world {

/// How one kind of writing last went. Any thread may call it.
class Health {
 public:
  /// Passes `result` on, and logs each change.
  Result<void> note(Result<void> result, std::string_view activity, const Environment& environment);
  Refusal refusal() const { return refusal_; }
  std::string problem() const;

 private:
  std::atomic<Refusal> refusal_ = Refusal::none;
  mutable std::mutex mutex_;
  std::string problem_;
};

/// Serves the simulation's mail: the journal, the projections and the loaders, each on a thread of its own.
/// Any thread may also take one of their steps itself, which is how a command, a manual world and the admin API work.
class Storage {
 public:
  /// Replays the journal into the projections.
  [[nodiscard]] static Result<std::unique_ptr<Storage>> recover(const Folder& folder, const Settings& settings,
                                                                Databases& databases, const Generator& generator,
                                                                Environment& environment);

  // These two never wait for a disk.
  void collect(Inbox& inbox);
  void dispatch(Outbox& outbox);

  Result<void> commit();
  Result<void> write_chunks();
  Result<void> write_players();
  Result<void> write_history();
  /// On return from these two, every earlier request has its answer.
  void load_players();
  void load_chunks() { loader_->load(); }
  /// Projects and trims all that has been dispatched.
  Result<void> flush();
  /// Does `work` while every projection stands at the journal's end. Ticks go on, and their commits wait.
  [[nodiscard]] Result<void> at_rest(const std::function<Result<void>()>& work);
  /// Takes every step once.
  void pump();
  void pump_without_projecting();
  /// Ends the threads, and leaves nothing to replay.
  [[nodiscard]] Result<void> close();

  Progress progress() const;
  /// The cause of Progress::refusing.
  std::string problem() const;
  std::uint32_t run() const { return run_; }
  const MaterialTable& materials_at_opening() const { return materials_; }
  Stages& stages() { return stages_; }
  history::Retention retention() const { return retention_; }
  std::size_t waiting_bytes() const { return journal_.waiting_bytes() + projections_.waiting_bytes(); }
  ChunkProjection& chunks() { return chunks_; }
  players::Projection& players() { return players_; }
  players::Accounts& accounts() { return accounts_; }

  Storage(const Folder& folder, const Settings& settings, Databases& databases, const Generator& generator,
          Environment& environment);

 private:
  struct Workers {
    explicit Workers(Storage& storage);
    Worker journal, chunk_loader, player_loader, chunk_writer, player_writer, history_writer;
  };

  [[nodiscard]] Result<void> project();
  Result<void> catch_up();
  /// Unless fewer than `records_min` could go.
  Result<void> trim(JournalPosition records_min);

  Databases& databases_;
  Journal& journal_;
  Environment& environment_;
  const std::uint32_t run_;
  MaterialTable materials_;
  Stages stages_;
  const history::Retention retention_;
  Projections projections_;
  ChunkProjection& chunks_ = projections_.chunks;
  players::Projection& players_ = projections_.players;
  players::Accounts accounts_;
  std::optional<ChunkLoader> loader_;
  Mailbox<AvatarRequest> avatar_requests_;
  Mailbox<LoadedAvatar> loaded_avatars_;
  Mailbox<HolderId> holder_requests_;
  Mailbox<LoadedHolder> loaded_holders_;
  std::mutex player_loading_mutex_;
  Health journal_health_, chunk_health_, player_health_, history_health_;
  std::unique_ptr<Workers> workers_;  // Last, so that they end first.
};

}  // namespace worldhold::world
