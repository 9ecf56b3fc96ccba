#pragma once

#include <map>

#include "jobs.hpp"

namespace worldhold::assets {

/// The standing wishes: the player's zone and its neighbours, pinned zones, and the rest in idle time. Each is
/// worked through again for every new version, and a while after a failure.
class Prefetch {
 public:
  Prefetch(Jobs& jobs, Versions& versions, Cache& cache, std::string source);

  JobId enter_zone(const std::string& zone, std::shared_ptr<Receiver> receiver);
  JobId pin(const std::string& zone, std::shared_ptr<Receiver> receiver);
  void unpin(const std::string& zone);
  void download_rest(bool wanted);

  std::optional<Instant> pump(Instant now);

 private:
  class Watcher;
  struct Wish {
    Job::Spec spec;
    /// Hears the latest job end.
    std::shared_ptr<Watcher> watcher;
    std::vector<JobId> jobs;
    Version fulfilled = 0;
    std::optional<Instant> retry;
  };
  /// Zones with the version that each is whole for.
  using Pins = std::map<std::string, Version>;

  JobId work_on(Wish& wish, std::shared_ptr<Receiver> receiver);
  void drop(const std::string& name);
  Wish& wish_pin(const std::string& zone, Version fulfilled);
  std::string pin_group(const std::string& zone) const { return "pin " + source_ + " " + zone; }
  Pins recall_pins() const;
  /// Without a version, the zone is struck from the record.
  void remember_pin(const std::string& zone, std::optional<Version> version);

  Jobs& jobs_;
  Versions& versions_;
  Cache& cache_;
  std::string source_;
  std::map<std::string, Wish> wishes_;
};

}  // namespace worldhold::assets
