#pragma once

#include "context.hpp"
#include "tenure.hpp"
#include "worldhold/base/hash_map.hpp"

namespace worldhold::sim {

struct ResidentHolder {
  enum class State : std::uint8_t { loading, ready, unreadable };

  Holder holder;
  State state = State::loading;
  bool requested = false;  // It is read only once this server has its lock.
  SessionId owner{};       // Not 0 while its avatar is online, which keeps it here.
  Tick used = 0;
  JournalPosition last_record = 0;
};

/// The inventories and containers in memory. Asking for one that is not here sends for it.
class Vault {
 public:
  Vault(Context& context, const Tenure& tenure) : context_(context), tenure_(tenure) {}

  ResidentHolder& touch(HolderId id);
  void receive(LoadedHolder& loaded);
  /// So that the next to ask tries again.
  void forget_unreadable();
  /// Lets go of what is idle, once the database has its last change: else a quick return would find an older state.
  void evict();
  const ResidentHolder* find(HolderId id) const { return holders_.contains(id) ? holders_.at(id).get() : nullptr; }
  /// With its lock. It may not be on its way from the database.
  void let_go(HolderId id) { holders_.erase(id); }
  std::size_t size() const { return holders_.size(); }

 private:
  Context& context_;
  const Tenure& tenure_;
  HashMap<HolderId, std::unique_ptr<ResidentHolder>> holders_;
  std::vector<HolderId> unreadable_;
};

}  // namespace worldhold::sim
