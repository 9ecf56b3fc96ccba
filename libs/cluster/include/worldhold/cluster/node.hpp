#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include "worldhold/base/time.hpp"
#include "worldhold/cluster/bus.hpp"
#include "worldhold/cluster/registry.hpp"

namespace worldhold::cluster {

inline constexpr std::chrono::milliseconds heartbeat_pause{200};

/// A node's kinds of work. Each may block, so each needs a thread of its own.
enum class Chore : std::uint8_t { beat, keep, take_over };

/// What a node needs of its world's storage. Any thread may call it.
class Duties {
 public:
  /// Returns once the database holds what the release needs.
  [[nodiscard]] virtual Result<void> save(const Release& needs) = 0;
  /// Reads the entries and materials that are new, for the simulation, and fills in the versions of granted chunks.
  [[nodiscard]] virtual Result<void> refresh(std::span<Grant> grants) = 0;
  /// How far refresh() has come. Nobody needs erased entries up to `read_by_all` any more.
  virtual std::uint64_t entries_read() const = 0;
  [[nodiscard]] virtual Result<void> forget_erased(std::uint64_t read_by_all) = 0;
  /// Fences the member's journal, and projects it to its end. Harmless to repeat.
  [[nodiscard]] virtual Result<void> recover(const Member& member) = 0;

  /// Asks for a call of Node::work, soon.
  virtual void wake(Chore chore) = 0;
  /// Asks for everything to be projected, soon.
  virtual void hurry() = 0;
  virtual void log(std::string_view line) = 0;

 protected:
  ~Duties() = default;
};

/// One server's part in a cluster. It starts no thread. Any thread may call it.
class Node {
 public:
  /// `self` is what Registry::join has returned. `duties` outlives the node, and is not called before listen().
  static std::unique_ptr<Node> create(Registry registry, Member self, const std::string& world_id,
                                      std::unique_ptr<Bus> bus, Duties& duties);
  /// Destroying it without leave() is as good as a crash.
  virtual ~Node() = default;

  [[nodiscard]] virtual Result<void> listen() = 0;
  /// Call it for each chore whenever that is woken, and otherwise after each `heartbeat_pause`.
  /// A beat that was woken is not `on_time`.
  virtual void work(Chore chore, bool on_time) = 0;

  // These two never wait.
  virtual void collect(ClusterInbox& inbox) = 0;
  virtual void dispatch(ClusterOutbox& outbox) = 0;
  /// The letters of a tick's two halves carry an even and an odd beat, counted on the cluster's clock. So servers take
  /// each half together, and what crosses a border is not a tick late.
  virtual void set_beat(std::uint64_t beat) = 0;
  /// Until the letters of the current beat have come.
  virtual void await(Instant deadline) = 0;

  /// The database's clock, since 1970. 0 with SQLite.
  virtual std::int64_t time_us(Instant now) const = 0;
  /// As of the last heartbeat.
  virtual Roll roll() const = 0;
  /// Whether any member has had that URL, now or earlier.
  virtual bool has_seen(std::string_view url) const = 0;
  /// The others have given it up, or cannot be reached. It has to start afresh.
  virtual bool lost() const = 0;
  /// The result says whether the peers have every letter that has been sent so far.
  virtual std::function<bool()> track_letters() const = 0;
  virtual void report_players(std::uint64_t count) = 0;

  // Hints for the others.
  virtual void announce_roll() = 0;
  virtual void announce_entries() = 0;
  virtual void hurry_others() = 0;

  /// Call it once all is projected, and no chore runs any more.
  [[nodiscard]] virtual Result<void> leave() = 0;
};

}  // namespace worldhold::cluster
