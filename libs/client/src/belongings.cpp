#include "worldhold/client/belongings.hpp"

#include <algorithm>

namespace worldhold::client {
namespace {

/// Drops what the server knows already, which keeps the largest request within its lane's limit.
Refusal abridge(std::vector<Item>& items) {
  if (items.size() > request_items_max) return Refusal::too_large;
  for (Item& item : items) {
    item.data.clear();
    if (item.kind.size() > item_kind_bytes_max) return Refusal::bad_item;
  }
  return Refusal::none;
}

}  // namespace

Result<void> Belongings::ask(std::uint32_t request, ItemAction action, Connection& connection) {
  if (!knows_free_keys_) return fail(Errc::unavailable, "the inventory has not arrived yet");
  if (unanswered_.size() == recent_keys) {
    return fail(Errc::unavailable, "too many requests about items are waiting for the server's answer");
  }
  for (const Refusal refusal : {abridge(action.items), abridge(action.expected)}) {
    if (refusal != Refusal::none) return fail(Errc::invalid_argument, std::string(describe(refusal)));
  }
  action.key = is_keyed(action.verb) ? next_key_++ : 0;
  unanswered_.push_back({request, std::move(action)});
  connection.send(unanswered_.back());
  return {};
}

std::optional<ItemsAnswered> Belongings::settle(const protocol::Outcome& outcome, Connection& connection) {
  const auto asked = std::find_if(unanswered_.begin(), unanswered_.end(),
                                  [&](const protocol::UseItems& use) { return use.request == outcome.request; });
  if (asked == unanswered_.end()) return std::nullopt;
  if (outcome.refusal == Refusal::unknown_outcome) {
    connection.send(*asked);
    return std::nullopt;
  }
  ItemsAnswered answer{outcome.request, asked->action.verb, outcome.refusal, std::string(outcome.reason)};
  unanswered_.erase(asked);
  return answer;
}

void Belongings::apply(const InventoryView& view) {
  inventory_ = view.items;
  next_key_ = std::max(next_key_, view.next_key);
  knows_free_keys_ = true;
}

std::vector<ItemsAnswered> Belongings::forget_session() {
  trade_ = {};
  container_.reset();
  knows_free_keys_ = false;
  std::vector<ItemsAnswered> given_up;
  std::erase_if(unanswered_, [&](const protocol::UseItems& use) {
    if (is_keyed(use.action.verb)) return false;
    given_up.push_back({use.request, use.action.verb, Refusal::timed_out});
    return true;
  });
  return given_up;
}

void Belongings::ask_again(Connection& connection) const {
  for (const protocol::UseItems& use : unanswered_) connection.send(use);
}

}  // namespace worldhold::client
