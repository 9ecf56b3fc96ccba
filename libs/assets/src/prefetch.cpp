#include "prefetch.hpp"

namespace worldhold::assets {
namespace {

constexpr Duration wish_retry_interval = std::chrono::seconds{30};

Job::Spec storing(Request::Scope scope, std::vector<std::string> names, Priority priority) {
  return {.request = {scope, std::move(names), Request::Goal::store, priority}};
}

}  // namespace

class Prefetch::Watcher final : public Receiver {
 public:
  explicit Watcher(std::shared_ptr<Receiver> user) : user_(user ? std::move(user) : std::make_shared<Receiver>()) {}

  void failed(const Asset& asset, const Error& error) override { user_->failed(asset, error); }
  void done(const Result<void>& result, const Progress& progress) override {
    outcome = result;
    version = progress.version;
    user_->done(result, progress);
  }

  std::optional<Result<void>> outcome;
  Version version = 0;

 private:
  std::shared_ptr<Receiver> user_;
};

Prefetch::Prefetch(Jobs& jobs, Versions& versions, Cache& cache, std::string source)
    : jobs_(jobs), versions_(versions), cache_(cache), source_(std::move(source)) {
  for (const auto& [zone, version] : recall_pins()) wish_pin(zone, version);
}

JobId Prefetch::enter_zone(const std::string& zone, std::shared_ptr<Receiver> receiver) {
  drop("zone");
  drop("neighbours");
  wishes_["neighbours"].spec = storing(Request::Scope::neighbours, {zone}, {Urgency::ahead, 1});
  Wish& wish = wishes_["zone"];
  wish.spec = storing(Request::Scope::zones, {zone}, {Urgency::ahead, 0});
  return work_on(wish, std::move(receiver));
}

Prefetch::Wish& Prefetch::wish_pin(const std::string& zone, Version fulfilled) {
  Wish& wish = wishes_[pin_group(zone)];
  wish.spec = storing(Request::Scope::zones, {zone}, {Urgency::ahead, 2});
  wish.spec.pin_group = pin_group(zone);
  // A power cut may have damaged what was cached before it was pinned.
  wish.spec.recheck = fulfilled == 0;
  wish.fulfilled = fulfilled;
  return wish;
}

JobId Prefetch::pin(const std::string& zone, std::shared_ptr<Receiver> receiver) {
  const Version fulfilled = recall_pins()[zone];
  remember_pin(zone, fulfilled);
  return work_on(wish_pin(zone, fulfilled), std::move(receiver));
}

void Prefetch::unpin(const std::string& zone) {
  remember_pin(zone, std::nullopt);
  cache_.release(pin_group(zone), INT64_MAX);
  drop(pin_group(zone));
}

void Prefetch::download_rest(bool wanted) {
  if (!wanted) return drop("rest");
  Wish& wish = wishes_["rest"];
  wish.spec = storing(Request::Scope::everything, {}, {Urgency::idle});
  wish.spec.while_there_is_room = true;
}

JobId Prefetch::work_on(Wish& wish, std::shared_ptr<Receiver> receiver) {
  Job::Spec spec = wish.spec;
  spec.receiver = wish.watcher = std::make_shared<Watcher>(std::move(receiver));
  wish.retry.reset();
  wish.jobs.push_back(jobs_.start(std::move(spec)));
  return wish.jobs.back();
}

void Prefetch::drop(const std::string& name) {
  const auto node = wishes_.extract(name);
  if (!node) return;
  for (const JobId id : node.mapped().jobs) {
    Job* const job = jobs_.find(id);
    if (job == nullptr) continue;
    job->receiver().done(fail(Errc::conflict, "the zone is no longer wanted"), job->progress());
    jobs_.cancel(id);
  }
}

std::optional<Instant> Prefetch::pump(Instant now) {
  std::optional<Instant> deadline;
  std::vector<std::string> vanished;
  for (auto& [name, wish] : wishes_) {
    std::erase_if(wish.jobs, [&](JobId id) { return jobs_.find(id) == nullptr; });
    if (!wish.jobs.empty()) continue;
    if (const auto watcher = std::exchange(wish.watcher, nullptr)) {
      const Result<void> outcome = watcher->outcome.value_or(fail(Errc::unavailable, "cancelled"));
      const bool no_such_zone = !outcome && outcome.error().code == Errc::invalid_argument;
      const bool pinned = !wish.spec.pin_group.empty();
      if (pinned && no_such_zone) vanished.push_back(wish.spec.request.names.front());
      if (pinned && outcome) remember_pin(wish.spec.request.names.front(), watcher->version);
      if (outcome || no_such_zone || (!pinned && outcome.error().code == Errc::disk_full)) {
        wish.fulfilled = watcher->version;
        wish.spec.recheck = false;
      } else {
        wish.retry = now + wish_retry_interval;
      }
    }
    const auto& newest = versions_.newest();
    if (wish.retry && *wish.retry > now) {
      keep_earliest(deadline, wish.retry);
    } else if (wish.retry || (versions_.settled() && newest && newest->root().version > wish.fulfilled)) {
      work_on(wish, nullptr);
    }
  }
  for (const std::string& zone : vanished) unpin(zone);
  return deadline;
}

Prefetch::Pins Prefetch::recall_pins() const {
  const Buffer record = cache_.recall("pins " + source_);
  Pins pins;
  for (ByteReader in(record); !in.rest().empty();) {
    const std::string zone(in.text());
    pins[zone] = in.varint();
  }
  return pins;
}

void Prefetch::remember_pin(const std::string& zone, std::optional<Version> version) {
  Pins pins = recall_pins();
  pins.erase(zone);
  if (version) pins[zone] = *version;
  Buffer record;
  ByteWriter out(record);
  for (const auto& [name, fulfilled] : pins) {
    out.text(name);
    out.varint(fulfilled);
  }
  // A cache that cannot take this cannot take the zone either, and the zone's job reports that.
  (void)cache_.remember("pins " + source_, record);
}

}  // namespace worldhold::assets
