#pragma once

#include "databases.hpp"
#include "storage.hpp"
#include "worker.hpp"
#include "worldhold/cluster/node.hpp"

namespace worldhold::world {

/// Joins a world's storage to its node, and gives the node its threads. Any thread may call it.
class Membership final : private cluster::Duties {
 public:
  Membership(Databases& databases, Storage& storage, const Generator& generator, Environment& environment,
             std::unique_ptr<cluster::Bus> bus);
  ~Membership();

  [[nodiscard]] Result<void> start();
  cluster::Node& node() const { return *node_; }

  // These never wait.
  void collect(Inbox& inbox);
  /// Before storage takes the records, and after.
  void prepare(ClusterOutbox& outbox);
  void dispatch(ClusterOutbox& outbox);

  /// With a manual seed, once a tick: does what the threads would have done since.
  void pump();
  /// Lets some time pass until `done` says so, for about `seconds` at most.
  [[nodiscard]] Result<void> wait(int seconds, const std::function<Result<bool>()>& done);
  /// Returns once the database holds all that any server has reported saved.
  [[nodiscard]] Result<void> catch_up();
  /// Their names reach the simulation with its next turn.
  [[nodiscard]] Result<std::vector<MaterialId>> define(std::span<const Material> materials);

  /// Ends the threads.
  void stop();

 private:
  Result<void> save(const Release& needs) override;
  Result<void> refresh(std::span<Grant> grants) override;
  std::uint64_t entries_read() const override { return shelf_.entries_read(); }
  Result<void> forget_erased(std::uint64_t read_by_all) override { return shelf_.forget_erased(read_by_all); }
  Result<void> recover(const cluster::Member& member) override;
  void wake(cluster::Chore chore) override;
  void hurry() override;
  void log(std::string_view line) override { environment_.log(line); }

  void beat();
  /// Gets entries into the database soon, and everything when another server waits for it.
  void share();

  Databases& databases_;
  SharedShelf& shelf_;
  Storage& storage_;
  const Generator& generator_;
  Environment& environment_;

  std::mutex refresh_mutex_;  // Held across I/O.
  std::size_t materials_read_;
  Mailbox<SharedEntry> entries_;
  Mailbox<Material> materials_;

  std::atomic<bool> entries_due_ = false, hurried_ = false, roll_due_ = false;
  std::int64_t last_beat_ms_ = 0, last_projected_ms_ = 0;
  std::mutex workers_mutex_;
  std::array<std::unique_ptr<Worker>, 4> workers_;  // One for each chore, and one to share.
  std::unique_ptr<cluster::Node> node_;
};

}  // namespace worldhold::world
