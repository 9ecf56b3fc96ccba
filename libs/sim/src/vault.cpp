#include "vault.hpp"

namespace worldhold::sim {
namespace {
constexpr std::uint32_t holder_idle_seconds = 5;
}

ResidentHolder& Vault::touch(HolderId id) {
  std::unique_ptr<ResidentHolder>& resident = holders_[id];
  if (!resident) {
    resident = std::make_unique<ResidentHolder>();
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
  } else {
    unreadable_.push_back(loaded.id);
  }
}

void Vault::forget_unreadable() {
  for (const HolderId id : unreadable_) holders_.erase(id);
  unreadable_.clear();
}

void Vault::evict() {
  for (auto entry = holders_.begin(); entry != holders_.end();) {
    const ResidentHolder& resident = *entry->second;
    const bool idle = resident.owner == SessionId{} && resident.state == ResidentHolder::State::ready &&
                      resident.last_record <= context_.progress.players_stored &&
                      context_.tick - resident.used > context_.ticks_in(holder_idle_seconds);
    entry = idle ? holders_.erase(entry) : std::next(entry);
  }
}

}  // namespace worldhold::sim
