#pragma once

#include <variant>

#include "referee.hpp"
#include "reversals.hpp"
#include "trades.hpp"

namespace worldhold::sim {

struct SetVoxel {
  VoxelPos pos;
  MaterialId material = 0;
  bool free = true;            // Or else it costs an item, and gives one for what was there.
  std::optional<Brush> brush;  // Around `pos`, in place of the material.
};

struct GrantStock {};

/// What a request does. It may be run several times, since a transaction that parks is undone.
using Action = std::variant<SetVoxel, ItemAction, GrantStock, OperatorOrder, Happening, Script, RollBack>;

// NOLINTNEXTLINE(bugprone-exception-escape): a move of `eyes` always has room.
struct Request {
  Asker asker;
  AvatarId actor{};
  Action action;
  /// Unless empty, it touches a voxel that has to be in sight from one of these.
  Eyes eyes;
  /// It is no player's request, so it neither waits for the actor's others nor holds them up.
  bool unordered = false;
  Tick deadline = 0;
  Age age = 0;
};

/// The rules that every world has, and where its game comes in: what each action asks of its transaction.
class Rules {
 public:
  /// When the asker hears, unless the transaction has stopped.
  enum class Answer : std::uint8_t { once_saved, now, later };

  Rules(Context& context, Crowd& crowd, Trades& trades, Referee& referee)
      : context_(context), crowd_(crowd), trades_(trades), referee_(referee) {}

  Answer perform(const Request& request, Transaction& transaction);
  /// Whether it may make sense while nothing can be saved.
  static bool changes_nothing(const Action& action);

 private:
  Answer perform(const Request& request, const SetVoxel& edit, Transaction& transaction);
  Answer perform(const Request& request, const ItemAction& action, Transaction& transaction);
  Answer perform(const Request& request, const GrantStock& grant, Transaction& transaction) const;
  static Answer perform(const Request& request, const OperatorOrder& order, Transaction& transaction);
  Answer perform(const Request& request, const Happening& happening, Transaction& transaction);
  Answer perform(const Request& request, const Script& script, Transaction& transaction);
  static Answer perform(const Request& request, const RollBack& order, Transaction& transaction);
  void sculpt(const Request& request, const SetVoxel& edit, Transaction& transaction);
  static void check_sight(const Request& request, VoxelPos target, Transaction& transaction);
  void pay_for(const Request& request, MaterialId before, MaterialId after, Transaction& transaction);
  void use_container(const Request& request, const ItemAction& action, Transaction& transaction);

  Context& context_;
  Crowd& crowd_;
  Trades& trades_;
  Referee& referee_;
};

}  // namespace worldhold::sim
