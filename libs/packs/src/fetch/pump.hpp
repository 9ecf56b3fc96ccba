#pragma once

#include <condition_variable>
#include <mutex>
#include <unordered_set>

#include "transport.hpp"
#include "worldhold/packs/algorithms.hpp"
#include "worldhold/packs/disk_cache.hpp"
#include "worldhold/packs/fetcher.hpp"

namespace worldhold::packs {

/// What a request's handles and the fetcher's thread share.
struct Ticket {
  std::weak_ptr<Pump> pump;
  std::shared_ptr<const Buffer> placeholder;

  // Of the fetcher's thread alone.
  OnDone on_done;
  assets::JobId job = 0;

  std::mutex mutex;  // Guards all below. The asset does not change once there is an outcome.
  std::condition_variable ended;
  std::optional<Result<void>> outcome;
  assets::Progress progress;
  Buffer asset;
};

/// The fetcher's thread: it carries out commands, and moves bytes between the transport and the scheduler.
class Pump {
 public:
  using Command = std::function<void(Pump&, assets::Fetcher&)>;

  Pump(FetcherOptions options, std::unique_ptr<Transport> transport, std::unique_ptr<DiskCache> cache);

  // For any thread.
  /// False: the thread has stopped, and will not run it.
  bool post(Command command);
  void stop();
  assets::FetchStatus status() const;
  bool is_this_thread() const;

  // For the fetcher's thread.
  void run();
  void watch(const std::shared_ptr<Ticket>& ticket) { live_.insert(ticket); }
  /// The ticket ends with the present look for a new version.
  void watch_refresh(const std::shared_ptr<Ticket>& ticket) { refreshes_.push_back(ticket); }
  /// Only the first end of a ticket counts.
  void end(const std::shared_ptr<Ticket>& ticket, const Result<void>& outcome);

 private:
  /// False: it is time to stop.
  bool run_commands(assets::Fetcher& fetcher);
  void report(const assets::Fetcher& fetcher, Instant now);
  std::optional<Instant> flush_cache(Instant now);

  FetcherOptions options_;
  std::unique_ptr<Transport> transport_;
  std::unique_ptr<DiskCache> cache_;
  NativeAlgorithms algorithms_;
  std::unordered_set<std::shared_ptr<Ticket>> live_;
  std::vector<std::shared_ptr<Ticket>> refreshes_;
  std::optional<Instant> flush_due_;
  Instant progress_due_;
  assets::Version announced_ = 0;

  mutable std::mutex mutex_;  // Guards all below.
  std::vector<Command> commands_;
  assets::FetchStatus status_;
  std::thread::id thread_;
  bool stopping_ = false;
};

/// A cache that keeps nothing.
std::unique_ptr<DiskCache> no_cache();

}  // namespace worldhold::packs
