#include "vault.hpp"

namespace worldhold::sim {
namespace {
constexpr std::uint32_t holder_idle_seconds = 5;
}

ResidentHolder& Vault::touch(HolderId id) {
  std::unique_ptr<ResidentHolder>& resident = holders_[id];
  if (!resident) resident = std::make_unique<ResidentHolder>();
  if (!resident->requested && tenure_.holds(lock_of(id))) {
    resident->requested = true;
    context_.outbox.holders.push_back(id);
  }
  resident->used = context_.tick;
  return *resident;
}

void Vault::receive(LoadedHolder& loaded) {
  ResidentHolder& resident = *holders_.at(loaded.id);
  resident.state = loaded.holder ? ResidentHolder::State::ready : ResidentHolder::State::unreadable;
  if (loaded.holder) {
    resident.holder = std::move(*loaded.holder);
    if (resident.owner != SessionId{})
      context_.news.inventories.push_back({resident.owner, {resident.holder.items, resident.holder.keys.next()}});
  } else {
    unreadable_.push_back(loaded.id);
  }
}

void Vault::forget_unreadable() {
  for (const HolderId id : unreadable_) {
    const ResidentHolder* resident = find(id);
    if (resident == nullptr || resident->state != ResidentHolder::State::unreadable) continue;
    const SessionId owner = resident->owner;
    holders_.erase(id);
    // An avatar that has been handed over plays on while its inventory is read.
    if (owner != SessionId{}) touch(id).owner = owner;
  }
  unreadable_.clear();
}

void Vault::evict() {
  for (auto entry = holders_.begin(); entry != holders_.end();) {
    const ResidentHolder& resident = *entry->second;
    const bool idle = resident.owner == SessionId{} &&
                      (resident.state == ResidentHolder::State::ready || !resident.requested) &&
                      resident.last_record <= context_.progress.players_stored &&
                      context_.tick - resident.used > context_.ticks_in(holder_idle_seconds);
    entry = idle ? holders_.erase(entry) : std::next(entry);
  }
}

}  // namespace worldhold::sim
