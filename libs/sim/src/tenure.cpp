#include "tenure.hpp"

namespace worldhold::sim {

namespace {

constexpr Tick ask_again_ticks = 4;
constexpr std::uint32_t lock_idle_seconds = 30;
constexpr std::ptrdiff_t reserved_a_tick_max = 8192;

}  // namespace

bool Tenure::use(LockId lock) {
  if (!context_.in_cluster()) return true;
  Held* held = find_in(held_, lock);
  if (held != nullptr) held->used = context_.tick;
  return held != nullptr && !held->reserved;
}

void Tenure::pin(LockId lock, Age age) {
  Age& oldest = pins_.try_emplace(lock, age).first.value();
  oldest = std::min(oldest, age);
}

bool Tenure::need(LockId lock, Age age) {
  if (!context_.in_cluster()) return true;
  pin(lock, age);
  if (!holds(lock) && sent_for_.try_emplace(lock, context_.tick).second)
    context_.outbox.cluster.wants.push_back({lock, age});
  return use(lock);
}

void Tenure::receive(const Grant& grant) {
  Held& held = held_[grant.lock];
  held.serial = grant.serial;
  held.used = context_.tick;
  sent_for_.erase(grant.lock);
}

void Tenure::assume(LockId lock) {
  if (holds(lock)) return;
  receive({lock});
  context_.outbox.cluster.assumed.push_back(lock);
}

bool Tenure::yields(LockId lock, const Ask& ask) const {
  const Held* held = find_in(held_, lock);
  const Age* pinned = find_in(pins_, lock);
  return (held == nullptr || !held->reserved) &&
         (pinned == nullptr || std::pair(ask.age, ask.from) < std::pair(*pinned, context_.options.node));
}

void Tenure::release(Release release) {
  if (const Held* held = find_in(held_, release.lock)) release.serial = held->serial;
  held_.erase(release.lock);
  context_.outbox.cluster.releases.push_back(release);
}

void Tenure::begin_tick() {
  if (!pins_.empty()) pins_ = {};
  for (auto sent = sent_for_.begin(); sent != sent_for_.end();)
    sent = context_.tick - sent->second >= ask_again_ticks ? sent_for_.erase(sent) : std::next(sent);
  for (auto& entry : reservations_) {
    Reservation& reservation = entry.second;
    const auto gather = [&](LockId lock) {
      if (!need(lock, reservation.age)) return false;
      reservation.gathered.push_back(lock);
      return held_.at(lock).reserved = true;
    };
    std::vector<LockId>& missing = reservation.missing;
    missing.erase(
        std::remove_if(missing.end() - std::min(std::ssize(missing), reserved_a_tick_max), missing.end(), gather),
        missing.end());
  }
}

std::vector<LockId> Tenure::idle() const {
  std::vector<LockId> idle;
  for (const auto& [lock, held] : held_) {
    if (!held.reserved && context_.tick - held.used > context_.ticks_in(lock_idle_seconds)) idle.push_back(lock);
  }
  return idle;
}

std::vector<LockId> Tenure::end_reservation(std::uint32_t ticket) {
  std::vector<LockId> gathered = std::move(reservations_.extract(ticket).mapped().gathered);
  for (const LockId lock : gathered) held_.at(lock).reserved = false;
  return gathered;
}

}  // namespace worldhold::sim
