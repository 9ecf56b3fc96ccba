#pragma once

#include "answers.hpp"
#include "crowd.hpp"
#include "transaction.hpp"

namespace worldhold::sim {

/// The trades that are being haggled over. They live only in memory, and hold no items: nothing moves until both sides
/// have confirmed, and then all of it in one transaction.
class Trades {
 public:
  Trades(Context& context, Crowd& crowd, Answers& answers) : context_(context), crowd_(crowd), answers_(answers) {}

  void offer(Player& player, const ItemAction& action, Transaction& transaction);
  /// False: the other side has yet to confirm, and the asker will be answered from here.
  bool confirm(Player& player, Asker asker, const ItemAction& action, Transaction& transaction);
  /// Harmless for an avatar that is not trading.
  void cancel(AvatarId avatar, Refusal why = Refusal::trade_cancelled);
  bool involves(AvatarId avatar) const { return sides_.contains(avatar); }
  void cancel_idle();
  /// Tells those whose trade has changed.
  void report();

 private:
  struct Confirmation {
    Asker asker;
    std::uint64_t key = 0;
  };
  struct Side {
    AvatarId partner{};
    std::vector<Item> offer;
    std::optional<Confirmation> confirmation;
    Tick changed = 0;
  };

  void withdraw_confirmation(Side& side, Refusal why);
  void note_change(AvatarId avatar, AvatarId partner);

  Context& context_;
  Crowd& crowd_;
  Answers& answers_;
  HashMap<AvatarId, Side> sides_;
  std::vector<AvatarId> changed_;
  Holder trial_;
};

}  // namespace worldhold::sim
