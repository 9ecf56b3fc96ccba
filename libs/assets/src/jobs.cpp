#include "jobs.hpp"

#include <algorithm>
#include <cmath>

namespace worldhold::assets {
namespace {

/// NaN has no order, and would corrupt the queue.
Priority orderly(Priority priority) { return {priority.urgency, std::isnan(priority.rank) ? INFINITY : priority.rank}; }

}  // namespace

JobId Jobs::start(Job::Spec spec) {
  spec.request.priority = orderly(spec.request.priority);
  if (!spec.receiver) spec.receiver = std::make_shared<Receiver>();
  if (!versions_.newest()) versions_.refresh(0, false);
  jobs_.try_emplace(last_id_ + 1, last_id_ + 1, std::move(spec), store_, wants_);
  runnable_.insert(++last_id_);
  return last_id_;
}

Job* Jobs::find(JobId id) {
  const auto found = jobs_.find(id);
  return found == jobs_.end() ? nullptr : &found->second;
}

void Jobs::reprioritise(JobId id, Priority priority) {
  Job* const job = find(id);
  if (job == nullptr) return;
  // A blocking request does not wait for deltas, so it has to think again.
  if (priority.urgency != job->priority().urgency) runnable_.insert(id);
  job->reprioritise(orderly(priority));
}

void Jobs::pump() {
  if (!versions_.settled()) return;
  std::vector<std::pair<Priority, JobId>> turns;
  for (const JobId id : std::exchange(runnable_, {})) {
    if (const Job* job = find(id)) turns.emplace_back(job->priority(), id);
  }
  std::stable_sort(turns.begin(), turns.end(), [](const auto& a, const auto& b) { return a.first < b.first; });

  for (const auto& [priority, id] : turns) {
    Job& job = *find(id);
    Job::State state = Job::State::finished;
    if (versions_.newest()) {
      state = job.advance(versions_.newest());
    } else if (const auto& problem = versions_.problem()) {
      job.receiver().done(fail(*problem), {});
    }
    if (state == Job::State::runnable) runnable_.insert(id);
    if (state == Job::State::waiting_for_cache) waiting_for_cache_.insert(id);
    if (state == Job::State::finished) jobs_.erase(id);
  }
}

void Jobs::arrived(const Claim& claim, const Blob& blob, Bytes plain, const Result<void>& cached) {
  find(claim.job)->arrived(claim, blob, plain, cached);
  runnable_.insert(claim.job);
}

void Jobs::lost(const Claim& claim, const Blob& blob, const Error& error) {
  Job& job = *find(claim.job);
  // A missing pack most likely means that the job's version was pruned.
  const bool outdated = error.code == Errc::not_found && versions_.newest()->root().version > job.progress().version;
  if (outdated) job.start_again();
  job.lost(claim, blob, error);
  runnable_.insert(claim.job);
}

}  // namespace worldhold::assets
