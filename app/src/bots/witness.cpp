#include "witness.hpp"

#include <algorithm>

namespace worldhold::app::bots {
namespace {

constexpr Tick judging_delay = 6;
constexpr std::size_t nearest_count = 16;
/// One that has stood still for this long has to be seen where it stands.
constexpr Tick settled_ticks = 200;
constexpr Tick unseen_age = 255;

}  // namespace

Witness::Witness(std::uint32_t bots) : count_(bots), truths_(std::size_t{bots} * ticks_kept), latest_(bots) { begin(); }

void Witness::begin() {
  views_.clear();
  findings_ = {.near_ages = std::vector<std::uint64_t>(unseen_age + 1)};
  for (auto viewer = viewers_.begin(); viewer != viewers_.end(); ++viewer) viewer.value().before.clear();
}

bool Witness::all_seen() const {
  return !viewers_.empty() &&
         std::all_of(viewers_.begin(), viewers_.end(), [](const auto& viewer) { return viewer.second.has_seen_all; });
}

void Witness::record(std::uint32_t bot, const protocol::OwnState& own) {
  Truth& latest = latest_[bot];
  if (own.tick <= latest.tick) return;
  const protocol::FinePos pos = protocol::fine_of(own.body.feet);
  latest = {own.tick, pos, latest.tick != 0 && pos == latest.pos ? latest.still_since : own.tick};
  truths_[own.tick % ticks_kept * count_ + bot] = latest;
  newest_ = std::max(newest_, own.tick);
}

const Witness::Truth* Witness::truth(std::uint32_t bot, Tick tick) const {
  const Truth& kept = truths_[tick % ticks_kept * count_ + bot];
  return kept.tick == tick && tick != 0 ? &kept : nullptr;
}

void Witness::look(std::uint32_t bot, const client::Client& client, Tick tick) {
  Viewer& viewer = viewers_[bot];
  if (tick <= viewer.looked) return;
  const Tick first = viewer.looked == 0 ? tick : viewer.looked;
  viewer.looked = tick;
  for (Tick shown = first; shown < tick; ++shown) {
    if ((shown + bot) % sample_every != 0) continue;
    View view{bot, shown, std::int64_t{client.welcome()->entity_range_m} * protocol::fine_per_metre,
              std::vector<Held>(count_)};
    client.entities().for_each([&](EntityId id, const client::Entity& entity) {
      const std::uint32_t* other = find_in(bots_, id);
      if (other == nullptr) return;
      view.held[*other] = {entity.pose.pos, entity.tick, static_cast<std::uint16_t>(entity.updates),
                           static_cast<std::uint8_t>(entity.step_bits)};
    });
    views_.push_back(std::move(view));
  }
}

void Witness::judge() {
  for (; !views_.empty() && views_.front().tick + judging_delay <= newest_; views_.pop_front()) judge(views_.front());
}

// Nothing is sent for a bot that stands still, so what is held of it stays new for as long as it stays right.
Tick Witness::age_of(std::uint32_t bot, const Held& held, Tick tick) const {
  if (held.tick == 0) return unseen_age;
  const Tick age = tick - std::min(tick, held.tick);
  for (Tick back = 0; back < std::min<Tick>(age, 3); ++back) {
    const Truth* then = truth(bot, tick - back);
    if (then == nullptr || !protocol::same_step(then->pos, held.pos, held.step_bits)) continue;
    if (then->pos == held.pos || then->still_since < then->tick) return back;
  }
  return std::min(age, unseen_age);
}

void Witness::check(std::uint32_t bot, const Held& held, const Truth& now) {
  const Truth* expected = now.tick - now.still_since > settled_ticks ? &now : truth(bot, held.tick);
  if (expected == nullptr) return;
  ++findings_.compared;
  findings_.mismatches += protocol::same_step(expected->pos, held.pos, held.step_bits) ? 0 : 1;
}

void Witness::judge(View& view) {
  std::vector<Held>& before = viewers_[view.viewer].before;
  // On a tick that the server skipped, the positions of the last one that it sent say who was near.
  Tick known = view.tick;
  while (known + judging_delay > view.tick && truth(view.viewer, known) == nullptr) --known;
  const Truth* viewer = truth(view.viewer, known);

  std::vector<std::pair<std::int64_t, Tick>> ages;
  const std::uint64_t unseen_before = findings_.in_range - findings_.seen;
  for (std::uint32_t bot = 0; bot < count_ && viewer != nullptr; ++bot) {
    const Truth* other = truth(bot, known);
    if (other == nullptr || bot == view.viewer) continue;
    const std::int64_t squared = distance_squared(other->pos, viewer->pos);
    if (squared > view.range * view.range) continue;
    const Held& held = view.held[bot];
    const Tick age = age_of(bot, held, view.tick);
    ages.emplace_back(squared, age);
    ++findings_.in_range;
    if (held.tick == 0) continue;
    ++findings_.seen;
    check(bot, held, *other);

    std::size_t index = 0;
    for (const std::int64_t start : std::span(band_starts_m).subspan(1)) {
      index += squared >= start * start * protocol::fine_per_metre * protocol::fine_per_metre ? 1 : 0;
    }
    Band& band = findings_.bands[index];
    ++band.sightings;
    band.age_ticks += age;
    if (before.empty() || before[bot].tick == 0 || before[bot].updates > held.updates) continue;
    band.watched_ticks += sample_every;
    band.updates += held.updates - before[bot].updates;
  }
  const auto past = ages.begin() + static_cast<std::ptrdiff_t>(std::min(ages.size(), nearest_count));
  std::partial_sort(ages.begin(), past, ages.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
  std::for_each(ages.begin(), past, [this](const auto& near) { ++findings_.near_ages[near.second]; });
  before = std::move(view.held);
  viewers_[view.viewer].has_seen_all |= viewer != nullptr && findings_.in_range - findings_.seen == unseen_before;
}

}  // namespace worldhold::app::bots
