#pragma once

#include <variant>

#include "trades.hpp"

namespace worldhold::sim {

struct SetVoxel {
  VoxelPos pos;
  MaterialId material = 0;
  bool free = true;  // Or else it costs an item, and gives one for what was there.
};

struct GrantStock {};

/// What a request does. It may be run several times, since a transaction that parks is undone.
using Action = std::variant<SetVoxel, ItemAction, GrantStock, OperatorOrder>;

struct Request {
  Asker asker;
  AvatarId actor{};
  Action action;
  Tick deadline = 0;
};

/// The rules of a world without a game: what each action asks of its transaction.
class Rules {
 public:
  /// When the asker hears, unless the transaction has stopped.
  enum class Answer : std::uint8_t { once_saved, now, later };

  Rules(Context& context, Crowd& crowd, Trades& trades) : context_(context), crowd_(crowd), trades_(trades) {}

  Answer perform(const Request& request, Transaction& transaction);
  /// Whether it makes sense while nothing can be saved.
  static bool changes_nothing(const Action& action);

 private:
  Answer perform(const Request& request, const SetVoxel& edit, Transaction& transaction);
  Answer perform(const Request& request, const ItemAction& action, Transaction& transaction);
  Answer perform(const Request& request, const GrantStock& grant, Transaction& transaction) const;
  static Answer perform(const Request& request, const OperatorOrder& order, Transaction& transaction);
  void use_container(const Request& request, const ItemAction& action, Transaction& transaction);
  bool is_chest(std::optional<MaterialId> material) const;

  Context& context_;
  Crowd& crowd_;
  Trades& trades_;
};

}  // namespace worldhold::sim
