#include "pump.hpp"

namespace worldhold::packs {
namespace {

using namespace std::chrono_literals;

constexpr Duration progress_interval = 50ms;
/// The most that a crash makes us download again.
constexpr Duration flush_interval = 500ms;

class NoCache final : public DiskCache {
 public:
  bool contains(const assets::Hash& /*hash*/) override { return false; }
  assets::Presence get(const assets::Hash& /*hash*/, Kind /*kind*/, Buffer& /*stored*/) override {
    return assets::Presence::absent;
  }
  Result<void> put(const assets::Hash& /*hash*/, Kind /*kind*/, Bytes /*stored*/) override {
    return fail(Errc::disk_full, "this fetcher has no cache");
  }
  void remove(const assets::Hash& /*hash*/) override {}
  std::uint64_t room() override { return 0; }
  void pin(const std::string& /*group*/, assets::Version /*version*/, const assets::Hash& /*hash*/) override {}
  void release(const std::string& /*group*/, assets::Version /*version*/) override {}
  Buffer recall(const std::string& /*name*/) override { return {}; }
  Result<void> remember(const std::string& /*name*/, Bytes /*value*/) override { return {}; }
  Result<void> flush(bool /*durable*/) override { return {}; }
  void hold_view(bool /*held*/) override {}
  bool has_unflushed() const override { return false; }
};

}  // namespace

std::unique_ptr<DiskCache> no_cache() { return std::make_unique<NoCache>(); }

Pump::Pump(FetcherOptions options, std::unique_ptr<Transport> transport, std::unique_ptr<DiskCache> cache)
    : options_(std::move(options)), transport_(std::move(transport)), cache_(std::move(cache)) {
  status_.refreshing = true;
}

bool Pump::post(Command command) {
  const std::lock_guard lock(mutex_);
  if (stopping_) return false;
  if (commands_.empty()) transport_->wake();
  commands_.push_back(std::move(command));
  return true;
}

void Pump::stop() {
  const std::lock_guard lock(mutex_);
  stopping_ = true;
  transport_->wake();
}

assets::FetchStatus Pump::status() const {
  const std::lock_guard lock(mutex_);
  return status_;
}

bool Pump::is_this_thread() const {
  const std::lock_guard lock(mutex_);
  return thread_ == std::this_thread::get_id();
}

void Pump::run() {
  {
    const std::lock_guard lock(mutex_);
    thread_ = std::this_thread::get_id();
  }
  assets::Fetcher fetcher({algorithms_, *transport_, *cache_}, options_.fetch);
  while (run_commands(fetcher)) {
    const Instant now = std::chrono::steady_clock::now();
    cache_->hold_view(true);
    Instant wake = fetcher.pump(now).value_or(now + 1min);
    cache_->hold_view(false);
    report(fetcher, now);
    wake = std::min(wake, flush_cache(now).value_or(wake));
    if (!live_.empty()) wake = std::min(wake, progress_due_);
    const Duration wait = std::max(Duration::zero(), wake - std::chrono::steady_clock::now());
    transport_->poll(std::chrono::ceil<std::chrono::milliseconds>(wait), fetcher);
  }
  (void)cache_->flush(false);
  while (!live_.empty()) end(std::shared_ptr(*live_.begin()), fail(Errc::conflict, "the fetcher was closed"));
}

bool Pump::run_commands(assets::Fetcher& fetcher) {
  std::unique_lock lock(mutex_);
  const std::vector<Command> commands = std::exchange(commands_, {});
  const bool stopping = stopping_;
  lock.unlock();
  for (const Command& command : commands) command(*this, fetcher);
  return !stopping;
}

void Pump::report(const assets::Fetcher& fetcher, Instant now) {
  const assets::FetchStatus status = fetcher.status();
  {
    const std::lock_guard lock(mutex_);
    status_ = status;
  }
  if (std::exchange(announced_, status.version) != status.version && options_.on_version) {
    options_.on_version(status.version);
  }
  if (!status.refreshing) {
    for (const auto& ticket : std::exchange(refreshes_, {})) {
      end(ticket, status.problem ? fail(*status.problem) : Result<void>());
    }
  }
  if (now < progress_due_) return;
  progress_due_ = now + progress_interval;
  for (const auto& ticket : live_) {
    const std::lock_guard lock(ticket->mutex);
    ticket->progress = fetcher.progress(ticket->job).value_or(ticket->progress);
  }
}

std::optional<Instant> Pump::flush_cache(Instant now) {
  if (flush_due_ && *flush_due_ <= now) {
    // A failure keeps the rows, and the request that needs them stored reports it.
    (void)cache_->flush(false);
    flush_due_.reset();
  }
  if (!flush_due_ && cache_->has_unflushed()) flush_due_ = std::chrono::steady_clock::now() + flush_interval;
  return flush_due_;
}

void Pump::end(const std::shared_ptr<Ticket>& ticket, const Result<void>& outcome) {
  if (live_.erase(ticket) == 0) return;
  {
    const std::lock_guard lock(ticket->mutex);
    ticket->outcome = outcome;
  }
  if (const OnDone on_done = std::exchange(ticket->on_done, nullptr)) on_done(Handle(ticket));
  ticket->ended.notify_all();
}

}  // namespace worldhold::packs
