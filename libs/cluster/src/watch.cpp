#include "watch.hpp"

namespace worldhold::cluster {

namespace {

// In heartbeats, of which there are five a second.
constexpr int killed_after = 2, frozen_after = 10, cut_off_after = 25;
/// After a service has come back, the others need a moment to find it again.
constexpr int settled_after = 5;
/// The oldest takes over, and the rest only if it does not.
constexpr int others_step_in_after = 5;

}  // namespace

void Watch::listen() {
  for (auto& [id, signs] : signs_) {
    const std::uint64_t letters = courier_.heard_from(id);
    signs.silent = std::exchange(signs.letters, letters) == letters ? signs.silent + 1 : 0;
  }
}

std::vector<Member> Watch::observe(const Roll& roll, bool hears) {
  std::erase_if(signs_, [&](const auto& entry) { return roll.find(entry.first) == nullptr; });
  listen();
  missed_beats_ = 0;
  sound_beats_ = hears ? sound_beats_ + 1 : 0;
  std::vector<Member> dead;
  bool an_elder_lives = false;
  for (const Member& member : roll.members) {
    if (member.id == self_) continue;
    Signs& signs = signs_.try_emplace(member.id, Signs{member.beat}).first->second;
    const bool beats = std::exchange(signs.beat, member.beat) != member.beat;
    // While the bus is away for everyone, nobody is to blame.
    signs.failing = beats && (member.hears || !hears) ? 0 : signs.failing + 1;
    const bool killed = signs.silent >= killed_after && signs.failing > 0 && sound_beats_ >= settled_after &&
                        !registry_.database().has_connections_of(member.mark).value_or(true);
    signs.suspected = member.fenced || killed || signs.failing >= frozen_after ? signs.suspected + 1 : 0;
    an_elder_lives |= member.id < self_ && signs.suspected == 0;
    if (signs.suspected != 0) dead.push_back(member);
  }
  if (an_elder_lives)
    std::erase_if(dead, [&](const Member& member) { return signs_.at(member.id).suspected <= others_step_in_after; });
  return dead;
}

bool Watch::miss() {
  listen();
  sound_beats_ = 0;
  for (auto& [id, signs] : signs_) signs.failing = 0;
  // While the database is away for everyone, the others go on writing letters.
  const auto is_silent = [](const auto& entry) { return entry.second.silent >= frozen_after; };
  return ++missed_beats_ >= cut_off_after && !signs_.empty() && std::all_of(signs_.begin(), signs_.end(), is_silent);
}

}  // namespace worldhold::cluster
