#include "timers.hpp"
#include "transaction.hpp"

namespace worldhold::sim {

namespace {

std::optional<LockId> lock_of_entry(std::string_view key, bool is_erased) {
  switch (static_cast<Shelf>(key.front())) {
    case Shelf::claims:
      // The whole column, or two claims could overlap.
      return lock_named(key.substr(0, 1 + 2 * sizeof(std::int32_t)));
    case Shelf::voxel_data:
      // Its chunk has been read.
      return std::nullopt;
    case Shelf::timers:
      // A new timer's key is nobody else's.
      return is_erased ? std::optional(lock_named(key_on(Shelf::timers, number_in(key, timer_owner_at))))
                       : std::nullopt;
    default:
      return lock_named(key);
  }
}

}  // namespace

void Transaction::secure() {
  if (!objects_.context.in_cluster() || committed_ || (stopped() && !parked_)) return;
  Workbench& bench = objects_.bench;
  Tenure& tenure = objects_.tenure;
  if (edits_land || has_lasting_changes()) move_to_end(bench.locks, bench.chunks_read);
  for (const Entry& entry : bench.entries) {
    if (const auto lock = lock_of_entry(entry.key, objects_.entries.get(entry.key).empty()))
      bench.locks.push_back(*lock);
  }
  for (const auto& [id, before] : bench.entities.all()) {
    if (!objects_.population.tracking(id).is_copy) continue;
    tenure.summoned.emplace_back(before.handle, age);
    park(Refusal::timed_out);
  }
  if (!std::all_of(bench.locks.begin(), bench.locks.end(), [&](LockId lock) { return tenure.use(lock); }))
    park(Refusal::timed_out);
  if (!parked_) return;

  for (const LockId lock : bench.locks) tenure.need(lock, age);
  for (const LockId lock : bench.chunks_read) tenure.pin(lock, age);
  for (const auto& [id, before] : bench.entities.all()) {
    if (before.handle != Handle{}) tenure.pin(lock_of(before.handle), age);
  }
  if (actor_ != AvatarId{} && !overrules_) tenure.pin(lock_of(handle_of(actor_)), age);
}

}  // namespace worldhold::sim
