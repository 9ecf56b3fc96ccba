#include "intake.hpp"

#include "worldhold/model/text.hpp"

namespace worldhold::sim {
namespace {
constexpr std::uint32_t chat_per_second = 1;
constexpr std::uint32_t chat_burst = 5;
}  // namespace

bool Intake::too_fast(Allowance& allowance) const {
  const PlayerLimits& limits = context_.options.limits;
  return !allowance.take(context_, limits.edits_per_second, limits.edit_burst);
}

Refusal Intake::check(const Player& player, std::optional<VoxelPos> touched) const {
  if (player.role == Role::visitor) return Refusal::not_allowed;
  if (touched && !in_world(*touched)) return Refusal::outside_world;
  const bool reaches = !touched || player.role == Role::admin ||
                       within(context_.options.limits.reach_metres, crowd_.body_of(player).feet, *touched);
  return reaches ? Refusal::none : Refusal::out_of_reach;
}

bool Intake::is_repeat(const Player& player, const ItemAction& action) const {
  return is_keyed(action.verb) &&
         vault_.touch(inventory_of(player.stored.id)).holder.keys.standing(action.key) == RecentKeys::Standing::applied;
}

void Intake::take(const EditVoxel& edit) {
  Player* player = crowd_.player_of(edit.session);
  if (player == nullptr) return;
  const Asker asker{edit.session, edit.request};
  const Refusal refusal = too_fast(player->edits) ? Refusal::too_fast : check(*player, edit.pos);
  if (refusal != Refusal::none) return answers_.now(asker, refusal);
  const bool free = context_.options.free_building || player->role == Role::admin;
  requests_.add({asker, player->stored.id, SetVoxel{edit.pos, edit.material, free}});
}

void Intake::take(UseItems& use) {
  Player* player = crowd_.player_of(use.session);
  if (player == nullptr) return;
  const Asker asker{use.session, use.request};
  if (too_fast(player->item_uses)) return answers_.now(asker, Refusal::too_fast);
  // First, or a player who has walked off since would be told "refused" of a request that took effect.
  if (is_repeat(*player, use.action)) return answers_.once_saved(asker);
  if (use.action.items.size() > request_items_max) return answers_.now(asker, Refusal::too_large);
  const ItemVerb verb = use.action.verb;
  const bool at_container = verb == ItemVerb::look || verb == ItemVerb::deposit || verb == ItemVerb::withdraw;
  const Refusal refusal = check(*player, at_container ? std::optional(use.action.container) : std::nullopt);
  // Anyone may get out of a trade that someone else has opened.
  if (refusal != Refusal::none && verb != ItemVerb::cancel) return answers_.now(asker, refusal);
  requests_.add({asker, player->stored.id, std::move(use.action)});
}

void Intake::take(Say& say) {
  Player* player = crowd_.player_of(say.session);
  if (player == nullptr || say.text.empty() || say.text.size() > chat_bytes_max || !is_plain_text(say.text) ||
      !player->chat.take(context_, chat_per_second, chat_burst)) {
    return;
  }
  context_.news.chat.push_back({player->name, std::move(say.text)});
}

}  // namespace worldhold::sim
