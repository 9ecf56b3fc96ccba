#include "intake.hpp"

#include <iterator>
#include <sstream>
#include "timers.hpp"
#include "worldhold/model/text.hpp"

namespace worldhold::sim {
namespace {
constexpr std::uint32_t chat_per_second = 1;
constexpr std::uint32_t chat_burst = 5;
}  // namespace

bool Intake::too_fast(const Player& player, Allowance& allowance) const {
  const PlayerLimits& limits = context_.options.limits;
  return !allowance.take(context_, limits.edits_per_second, limits.edit_burst) ||
         referee_.exhausted(handle_of(player.stored.id));
}

Refusal Intake::check(const Player& player, std::optional<VoxelPos> touched, Eyes& eyes) const {
  if (player.role == Role::visitor) return Refusal::not_allowed;
  if (touched && !in_world(*touched)) return Refusal::outside_world;
  if (!touched || player.role == Role::admin) return Refusal::none;
  eyes = crowd_.eyes_on(player, *touched);
  if (eyes.empty()) return Refusal::out_of_reach;
  if (!context_.options.limits.line_of_sight) eyes.clear();
  return Refusal::none;
}

bool Intake::is_repeat(const Player& player, const ItemAction& action) const {
  return is_keyed(action.verb) &&
         vault_.touch(inventory_of(player.stored.id)).holder.keys.standing(action.key) == RecentKeys::Standing::applied;
}

void Intake::take(const EditVoxel& edit) {
  Player* player = crowd_.player_of(edit.session);
  if (player == nullptr) return;
  const Asker asker{edit.session, edit.request};
  Eyes eyes;
  Refusal refusal = too_fast(*player, player->edits) ? Refusal::too_fast : Refusal::none;
  if (refusal == Refusal::none && edit.brush) {
    const std::uint32_t metres = player->role == Role::admin ? brush_metres_max : context_.options.limits.brush_metres;
    refusal = check_brush(*edit.brush, context_.options.motion.smooth ? metres : 0, context_.materials);
  }
  const VoxelPos pos = refusal == Refusal::none && edit.brush ? edit.brush->centre_voxel() : edit.pos;
  if (refusal == Refusal::none) refusal = check(*player, pos, eyes);
  if (refusal != Refusal::none) return answers_.now(asker, refusal);
  const bool free = context_.options.free_building || player->role == Role::admin;
  requests_.add({asker, player->stored.id, SetVoxel{pos, edit.material, free, edit.brush}, eyes});
}

void Intake::take(UseItems& use) {
  Player* player = crowd_.player_of(use.session);
  if (player == nullptr) return;
  const Asker asker{use.session, use.request};
  if (too_fast(*player, player->item_uses)) return answers_.now(asker, Refusal::too_fast);
  // First, or a player who has walked off since would be told "refused" of a request that took effect.
  if (is_repeat(*player, use.action)) return answers_.once_saved(asker);
  if (use.action.items.size() > request_items_max) return answers_.now(asker, Refusal::too_large);
  const ItemVerb verb = use.action.verb;
  const bool at_container = verb == ItemVerb::look || verb == ItemVerb::deposit || verb == ItemVerb::withdraw;
  Eyes eyes;
  const Refusal refusal = check(*player, at_container ? std::optional(use.action.container) : std::nullopt, eyes);
  // Anyone may get out of a trade that someone else has opened.
  if (refusal != Refusal::none && verb != ItemVerb::cancel) return answers_.now(asker, refusal);
  requests_.add({asker, player->stored.id, std::move(use.action), eyes});
}

void Intake::take(Act& act) {
  Player* player = crowd_.player_of(act.session);
  if (player == nullptr) return;
  const Asker asker{act.session, act.request};
  if (too_fast(*player, player->acts)) return answers_.now(asker, Refusal::too_fast);
  if (referee_.game() == nullptr) return answers_.now(asker, Refusal::by_rules, "this world has no game");
  if (player->role == Role::visitor) return answers_.now(asker, Refusal::not_allowed);
  requests_.add({asker, player->stored.id,
                 happening::Acted{handle_of(player->stored.id), std::move(act.name), std::move(act.arguments), false,
                                  act.seen, act.look, std::move(act.mentions)}});
}

void Intake::take_command(Player& player, std::string_view line) {
  const Asker asker{.session = player.session, .in_chat = true};
  if (player.role == Role::visitor) return answers_.now(asker, Refusal::not_allowed);
  happening::Acted acted{.player = handle_of(player.stored.id),
                         .typed = true,
                         .seen = context_.tick,
                         .look = crowd_.state_of(crowd_.entity_of(player)).look};
  std::istringstream words{std::string(line)};
  words >> acted.name;
  acted.arguments.assign(std::istream_iterator<std::string>(words), {});
  requests_.add({asker, player.stored.id, std::move(acted)});
}

void Intake::take(Say& say) {
  Player* player = crowd_.player_of(say.session);
  if (player == nullptr || say.text.empty() || say.text.size() > chat_bytes_max || !is_plain_text(say.text) ||
      !player->chat.take(context_, chat_per_second, chat_burst)) {
    return;
  }
  const Asker asker{.session = say.session, .in_chat = true};
  if (referee_.game() != nullptr && say.text.starts_with('/'))
    return take_command(*player, std::string_view(say.text).substr(1));
  if (from_bytes<std::int64_t>(bytes_of(entries_.get(mute_key(player->stored.id)))) > context_.progress.time_ms) {
    return answers_.now(asker, Refusal::by_rules, "you are muted");
  }
  if (referee_.game() == nullptr) return context_.news.chat.push_back({player->name, std::move(say.text)});
  requests_.add({asker, player->stored.id, happening::Chatted{handle_of(player->stored.id), std::move(say.text)}});
}

}  // namespace worldhold::sim
