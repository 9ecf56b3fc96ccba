#pragma once

#include <map>
#include "answers.hpp"
#include "transaction.hpp"
#include "work_totals.hpp"

namespace worldhold::sim {

/// Calls a game's handlers, and keeps count of whose account their work runs on.
class Referee {
 public:
  Referee(const Objects& objects, const Answers& answers) : objects_(objects), answers_(answers) {}

  void install(std::unique_ptr<Game> game);
  const Game* game() const { return game_.get(); }
  /// What digging it gives, if the game has a say.
  const std::string* drop_of(MaterialId material) const { return find_in(drops_, material); }

  /// Does nothing without a game, or once the transaction has stopped.
  void handle(Transaction& transaction, const Happening& happening);
  void run(Transaction& transaction, const Script& script, const happening::Acted* acted = nullptr);
  /// Commits it unless it has stopped, or has changes that cannot be saved just now. Logs a fault.
  void conclude(Transaction& transaction);

  void begin_tick();
  /// Whether that owner's timers and entities have to wait for a later tick.
  bool overdrawn(Handle owner) const;
  /// Whether even its own requests are turned down.
  bool exhausted(Handle owner) const;
  /// Those who have used the most work since the game was installed, costliest first.
  std::vector<std::pair<AvatarId, std::uint64_t>> costliest_owners(std::size_t count) const;
  std::vector<std::pair<SectorPos, std::uint64_t>> costliest_places(std::size_t count) const;

 private:
  std::uint64_t share_of(Handle owner) const;

  const Objects& objects_;
  const Answers& answers_;
  std::unique_ptr<Game> game_;
  HashMap<MaterialId, std::string> drops_;
  HashMap<Handle, std::uint64_t> debts_;
  WorkTotals<Handle> totals_;
  WorkTotals<SectorPos> place_totals_;
  std::uint64_t tick_work_ = 0;
};

}  // namespace worldhold::sim
