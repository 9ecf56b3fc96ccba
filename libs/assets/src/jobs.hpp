#pragma once

#include <set>
#include <unordered_map>

#include "downloads.hpp"
#include "job.hpp"
#include "versions.hpp"

namespace worldhold::assets {

/// Owns the jobs, and gives a turn to each that can do something.
class Jobs final : public Downloads::Listener {
 public:
  Jobs(BlobStore& store, Wants& wants, Versions& versions) : store_(store), wants_(wants), versions_(versions) {}

  JobId start(Job::Spec spec);
  /// Null once it has ended.
  Job* find(JobId id);
  void cancel(JobId id) { jobs_.erase(id); }
  void reprioritise(JobId id, Priority priority);

  void handle_cache_ready() { runnable_.merge(waiting_for_cache_); }
  void pump();
  bool busy() const { return versions_.settled() && !runnable_.empty(); }

  void arrived(const Claim& claim, const Blob& blob, Bytes plain, const Result<void>& cached) override;
  void lost(const Claim& claim, const Blob& blob, const Error& error) override;

 private:
  BlobStore& store_;
  Wants& wants_;
  Versions& versions_;
  std::unordered_map<JobId, Job> jobs_;
  /// These two may name jobs that have ended.
  std::set<JobId> runnable_;
  std::set<JobId> waiting_for_cache_;
  JobId last_id_ = 0;
};

}  // namespace worldhold::assets
