#include "rules.hpp"
#include "sight.hpp"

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
  return std::holds_alternative<Happening>(action) ||
         (items != nullptr && (items->verb == ItemVerb::cancel || items->verb == ItemVerb::look));
}

void Rules::check_sight(const Request& request, VoxelPos target, Transaction& transaction) {
  for (const VoxelPos eye : request.eyes) {
    const std::optional<bool> seen = in_sight(eye, target, transaction.objects().land);
    if (!seen) transaction.park(Refusal::timed_out);
    if (seen != false) return;
  }
  if (!request.eyes.empty()) transaction.refuse(Refusal::out_of_sight);
}

Rules::Answer Rules::perform(const Request& request, const SetVoxel& edit, Transaction& transaction) {
  transaction.edits_land = true;
  const std::optional<MaterialId> before = transaction.voxel(edit.pos);
  check_sight(request, edit.pos, transaction);
  if (edit.brush) return sculpt(request, edit, transaction), Answer::once_saved;
  if (edit.material >= context_.materials.size()) transaction.refuse(Refusal::unknown_material);
  if (transaction.stopped()) return Answer::now;
  transaction.site = {edit.pos, edit.material == materials::air ? Deed::dig : Deed::place};
  happening::Edit happened{false, handle_of(request.actor), edit.pos, *before, edit.material};
  const bool changes = before != edit.material;
  if (changes) referee_.handle(transaction, happened);
  // In smooth land it would still change the surface, for free.
  if (changes || !context_.options.motion.smooth) transaction.set_voxel(edit.pos, edit.material, Cause::player);
  if (transaction.stopped() || !changes) return Answer::once_saved;
  if (context_.is_chest(*before)) transaction.move_all(edit.pos, request.actor, Cause::building);
  if (!edit.free) pay_for(request, *before, edit.material, transaction);
  happened.made = true;
  referee_.handle(transaction, happened);
  return Answer::once_saved;
}

// To the game and the ledger, a brush is an edit of each voxel whose material it changes.
void Rules::sculpt(const Request& request, const SetVoxel& edit, Transaction& transaction) {
  const auto tell_game = [&](const Turned& voxel, bool made) {
    transaction.site = {voxel.pos, voxel.after == materials::air ? Deed::dig : Deed::place};
    referee_.handle(transaction, happening::Edit{made, handle_of(request.actor), voxel.pos, voxel.before, voxel.after});
  };
  for (const Turned& voxel : referee_.game() != nullptr ? transaction.preview(*edit.brush) : std::vector<Turned>())
    tell_game(voxel, false);
  std::vector<Turned> turned = transaction.sculpt(*edit.brush, Cause::player);
  // Smoothing pays for what it fills with what it takes off.
  std::stable_partition(turned.begin(), turned.end(),
                        [](const Turned& voxel) { return voxel.after == materials::air; });
  for (const Turned& voxel : turned) {
    tell_game(voxel, true);
    if (!edit.free) pay_for(request, voxel.before, voxel.after, transaction);
  }
}

void Rules::pay_for(const Request& request, MaterialId before, MaterialId after, Transaction& transaction) {
  const MaterialTable& table = context_.materials;
  if (after != materials::air) transaction.move(request.actor, {}, item_of(table[after]), Cause::building);
  if (const std::string* drop = referee_.drop_of(before)) {
    if (!drop->empty()) transaction.move({}, request.actor, {*drop}, Cause::building);
  } else if (before < table.size() && table.traits(before).solid) {
    transaction.move({}, request.actor, item_of(table[before]), Cause::building);
  }
}

Rules::Answer Rules::perform(const Request& request, const Happening& happening, Transaction& transaction) {
  const Player* player = crowd_.player_of(request.actor);
  const bool needs_player = !request.unordered && !std::holds_alternative<happening::Left>(happening);
  if (needs_player && player == nullptr) transaction.refuse(Refusal::timed_out);
  // Something else may have reached the entity first, and a handler should not have to reckon with that.
  if (const auto* contact = std::get_if<happening::Contact>(&happening)) {
    Population& population = transaction.objects().population;
    const EntityId* id = population.find(contact->entity);
    if (id == nullptr || population[*id].type != contact->type ||
        (contact->other != Handle{} && population.find(contact->other) == nullptr)) {
      return Answer::now;
    }
  }
  if (const auto* line = std::get_if<happening::Chatted>(&happening); line != nullptr && player != nullptr)
    transaction.effects().chat.push_back({player->name, line->text});
  referee_.handle(transaction, happening);
  return transaction.has_lasting_changes() ? Answer::once_saved : Answer::now;
}

Rules::Answer Rules::perform(const Request&, const Script& script, Transaction& transaction) {
  referee_.run(transaction, script);
  return Answer::once_saved;
}

Rules::Answer Rules::perform(const Request&, const RollBack& order, Transaction& transaction) {
  roll_back(order, transaction);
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
  check_sight(request, action.container, transaction);
  if (!transaction.may_change({action.container, action.container})) transaction.refuse(Refusal::claimed);
  if (!context_.is_chest(transaction.voxel(action.container).value_or(materials::air)))
    transaction.refuse(Refusal::no_container);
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
