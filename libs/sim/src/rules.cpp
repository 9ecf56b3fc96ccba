#include "rules.hpp"

namespace worldhold::sim {
namespace {

/// A voxel is carried as its name without the properties, so stairs are stairs whichever way they faced.
Item item_of(const Material& material) { return {material.name.substr(0, material.name.find('['))}; }

}  // namespace

Rules::Answer Rules::perform(const Request& request, Transaction& transaction) {
  return std::visit([&](const auto& action) { return perform(request, action, transaction); }, request.action);
}

bool Rules::changes_nothing(const Action& action) {
  const auto* items = std::get_if<ItemAction>(&action);
  return items != nullptr && (items->verb == ItemVerb::cancel || items->verb == ItemVerb::look);
}

bool Rules::is_chest(std::optional<MaterialId> material) const {
  return material && *material < context_.materials.size() && context_.materials[*material].name == chest_name;
}

Rules::Answer Rules::perform(const Request& request, const SetVoxel& edit, Transaction& transaction) {
  const std::optional<MaterialId> before = transaction.voxel(edit.pos);
  transaction.set_voxel(edit.pos, edit.material);
  if (transaction.stopped() || before == edit.material) return Answer::once_saved;
  if (is_chest(before)) transaction.move_all(edit.pos, request.actor, Cause::building);
  if (edit.free) return Answer::once_saved;
  const MaterialTable& table = context_.materials;
  if (edit.material != materials::air)
    transaction.move(request.actor, {}, item_of(table[edit.material]), Cause::building);
  if (*before < table.size() && table.traits(*before).solid) {
    transaction.move({}, request.actor, item_of(table[*before]), Cause::building);
  }
  return Answer::once_saved;
}

Rules::Answer Rules::perform(const Request& request, const ItemAction& action, Transaction& transaction) {
  // A later session of the avatar has been told which keys are free, so an earlier one may use no more.
  Player* player = crowd_.player_of(request.asker.session);
  if (player == nullptr) {
    transaction.refuse(Refusal::timed_out);
    return Answer::now;
  }
  switch (action.verb) {
    case ItemVerb::offer:
      trades_.offer(*player, action, transaction);
      return Answer::now;
    case ItemVerb::confirm:
      return trades_.confirm(*player, request.asker, action, transaction) ? Answer::once_saved : Answer::later;
    case ItemVerb::cancel:
      trades_.cancel(request.actor);
      return Answer::now;
    case ItemVerb::look:
    case ItemVerb::deposit:
    case ItemVerb::withdraw:
      use_container(request, action, transaction);
      return action.verb == ItemVerb::look ? Answer::now : Answer::once_saved;
    case ItemVerb::discard:
      if (!transaction.claim_key(request.actor, action.key)) return Answer::once_saved;
      for (const Item& item : action.items) transaction.move(request.actor, {}, item, Cause::player);
      return Answer::once_saved;
  }
  transaction.refuse(Refusal::bad_item);
  return Answer::now;
}

void Rules::use_container(const Request& request, const ItemAction& action, Transaction& transaction) {
  if (action.verb != ItemVerb::look && !transaction.claim_key(request.actor, action.key)) return;
  const Party chest = action.container;
  if (!is_chest(transaction.voxel(action.container))) transaction.refuse(Refusal::no_container);
  if (transaction.stopped() && !transaction.parked()) return;
  const Holder* contents = transaction.holder(chest.id);
  for (const Item& item : action.items) {
    if (action.verb == ItemVerb::deposit) transaction.move(request.actor, chest, item, Cause::player);
    if (action.verb == ItemVerb::withdraw) transaction.move(chest, request.actor, item, Cause::player);
  }
  if (!transaction.stopped())
    context_.news.containers.push_back({request.asker.session, {action.container, contents->items}});
}

Rules::Answer Rules::perform(const Request& request, const GrantStock&, Transaction& transaction) const {
  if (!transaction.claim_stock(request.actor)) return Answer::now;
  for (const Item& item : context_.options.starting_items)
    transaction.move({}, request.actor, item, Cause::starting_stock);
  return Answer::now;
}

Rules::Answer Rules::perform(const Request&, const OperatorOrder& order, Transaction& transaction) {
  if (!order.item) {
    transaction.move_all(order.from, order.to, Cause::admin);
  } else if (const auto entry = transaction.move(order.from, order.to, *order.item, Cause::admin);
             entry && !order.key.empty()) {
    transaction.keep({*entry, order.key_holder(), order.key, order.fingerprint});
  }
  return Answer::once_saved;
}

}  // namespace worldhold::sim
