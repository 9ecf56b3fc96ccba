#pragma once

#include "worldhold/client/connection.hpp"
#include "worldhold/client/events.hpp"

namespace worldhold::client {

/// The player's items as the server last showed them, and the requests about them that it has yet to answer.
/// Nothing here is predicted.
class Belongings {
 public:
  const std::vector<Item>& inventory() const { return inventory_; }
  const TradeView& trade() const { return trade_; }
  /// The chest that was last looked into or used.
  const std::optional<ContainerView>& container() const { return container_; }

  /// Gives the action its key, and sends it. A confirmation has to name the goods that the player was shown.
  [[nodiscard]] Result<void> ask(std::uint32_t request, ItemAction action, Connection& connection);
  /// Nothing if the outcome is of some other kind of request, or is unknown and so has to be asked for again.
  std::optional<ItemsAnswered> settle(const protocol::Outcome& outcome, Connection& connection);

  void apply(const InventoryView& view);
  void apply(const TradeView& view) { trade_ = view; }
  void apply(const ContainerView& view) { container_ = view; }

  /// Gives up the requests that could move nothing. The rest may have taken effect, and wait for ask_again().
  std::vector<ItemsAnswered> forget_session();
  /// In a new session of the same avatar. Their keys see to it that each takes effect once.
  void ask_again(Connection& connection) const;

 private:
  std::vector<Item> inventory_;
  TradeView trade_;
  std::optional<ContainerView> container_;
  std::vector<protocol::UseItems> unanswered_;
  std::uint64_t next_key_ = 1;
  bool knows_free_keys_ = false;
};

}  // namespace worldhold::client
