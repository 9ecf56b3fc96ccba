#pragma once

#include "site.hpp"
#include "worldhold/assets/fetcher.hpp"
#include "worldhold/packs/algorithms.hpp"
#include "worldhold/packs/disk_cache.hpp"

namespace worldhold::testing {

/// What a server makes of one request. A fault edits the right answer.
struct Answer {
  int status = 206;
  std::uint64_t offset = 0;
  std::string body;
  int retry_after_seconds = 0;
  /// The connection breaks, or goes silent, after this much of the body.
  std::size_t breaks_at = SIZE_MAX;
  bool stalls = false;
};
using Fault = std::function<void(const assets::Get&, Answer&)>;

Answer right_answer(const fs::path& out, const assets::Get& get);

/// The real scheduler and disk cache, on a simulated clock and a link with a round trip of 50 ms.
class SimulatedClient final : private assets::Http {
 public:
  explicit SimulatedClient(const Site& site, std::uint64_t cache_bytes = packs::DiskCache::unlimited,
                           assets::FetchOptions options = {});

  std::shared_ptr<Haul> begin(assets::Request request);
  std::shared_ptr<Haul> begin_asset(const std::string& name, assets::Priority priority = {});
  Haul finish(const std::shared_ptr<Haul>& haul);
  Haul fetch(assets::Request request) { return finish(begin(std::move(request))); }
  Haul fetch_all() { return fetch({.scope = assets::Request::Scope::everything}); }
  Haul fetch_asset(const std::string& name) { return finish(begin_asset(name)); }

  /// Throws if ten simulated minutes are not enough.
  void run_until(const std::function<bool()>& condition);
  void run_for(Duration duration);
  std::uint64_t received() const { return fetcher->status().bytes_received; }

  Fault fault;
  bool online = true;
  std::size_t bytes_per_second = 100'000'000;
  Instant now{std::chrono::hours{1}};
  std::vector<assets::Get> gets;
  /// Of the latest `begin`.
  assets::JobId job = 0;

 private:
  struct Flight {
    Answer answer;
    Instant arrives;
    bool replied = false;
    std::size_t sent = 0;
  };
  void start(assets::TransferId id, const assets::Get& get) override;
  void abort(assets::TransferId id) override { flights_.erase(id); }
  void deliver(assets::TransferId id, std::size_t budget);

  fs::path out_;
  std::map<assets::TransferId, Flight> flights_;
  packs::NativeAlgorithms algorithms_;
  std::unique_ptr<packs::DiskCache> cache_;

 public:
  std::unique_ptr<assets::Fetcher> fetcher;
};

}  // namespace worldhold::testing
