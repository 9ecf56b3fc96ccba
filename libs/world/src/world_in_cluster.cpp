#include "parts.hpp"

namespace worldhold {

namespace {

using Clock = std::chrono::steady_clock;

constexpr int draining_seconds = 10;

std::int64_t tick_us(const Settings& settings) { return 1'000'000 / settings.motion.ticks_per_second; }

}  // namespace

Duration World::Parts::tick_with_others(Commands& commands, Frame& frame) {
  cluster::Node& node = membership->node();
  const Instant start = Clock::now();
  const std::chrono::microseconds period(tick_us(settings));
  const auto beat = static_cast<std::uint64_t>((node.time_us(start) + period.count() / 4) / period.count()) * 2;
  Duration waited{};
  const auto await = [&](Instant deadline) {
    const Instant from = Clock::now();
    if (!environment.manual()) node.await(deadline);
    waited += Clock::now() - from;
  };
  node.set_beat(beat);
  host->turn([&](Simulation& simulation) { simulation.forward(commands); });
  await(start + period / 5);
  node.set_beat(beat + 1);
  host->turn([&](Simulation& simulation) { simulation.step(commands); });
  await(start + period / 2);
  host->turn([&](Simulation& simulation) {
    simulation.finish(frame);
    node.report_players(simulation.stats().avatars);
  });
  return waited;
}

Instant World::align(Instant due) const {
  if (!parts_->membership) return due;
  const std::int64_t period = tick_us(parts_->settings);
  return due - std::chrono::microseconds((parts_->membership->node().time_us(due) + period / 2) % period - period / 2);
}

void World::Parts::tick_alone() {
  const auto tick = [this] {
    Commands none;
    Frame unread;
    tick_with_others(none, unread);
  };
  ticker = std::make_unique<world::Worker>("tick", std::chrono::milliseconds(tick_us(settings) / 1000), tick);
}

Result<void> World::Parts::leave_cluster() {
  cluster::Node& node = membership->node();
  // If the others cannot be reached, they take over what is left here as they would after a crash.
  static_cast<void>(databases.registry->drain(databases.member.id)
                        .and_then([&] {
                          node.announce_roll();
                          if (!ticker && !environment.manual()) tick_alone();
                          const auto is_empty = [&] {
                            return !host->look(
                                [](const Simulation& simulation) { return simulation.has_more_to_hand_over(); });
                          };
                          // A few ticks at least, for the last letters.
                          const std::int64_t earliest = environment.steady_ms() + 3 * tick_us(settings) / 1000;
                          return membership->wait(draining_seconds,
                                                  [&] { return environment.steady_ms() >= earliest && is_empty(); });
                        })
                        .and_then([&] { return membership->wait(1, node.track_letters()); }));
  ticker.reset();
  membership->stop();
  host->turn([](Simulation& simulation) { simulation.save_avatars(); });
  return storage->close().and_then([&] { return node.leave(); });
}

NodeId World::node() const { return parts_->databases.member.id; }

bool World::takes_clients() const {
  if (!parts_->membership) return true;
  const cluster::Roll roll = parts_->membership->node().roll();
  const cluster::Member* self = roll.find(node());
  return self != nullptr && self->profile.takes_clients && !self->draining && !lost();
}

std::vector<std::string> World::other_doors() const {
  std::vector<std::string> urls;
  for (const cluster::Member& member :
       parts_->membership ? parts_->membership->node().roll().members : std::vector<cluster::Member>()) {
    if (member.id != node() && member.profile.takes_clients && !member.draining && !member.fenced)
      urls.push_back(member.profile.url);
  }
  return urls;
}

bool World::was_door(std::string_view url) const {
  return parts_->membership && parts_->membership->node().has_seen(url);
}

bool World::lost() const {
  return parts_->membership && (parts_->membership->node().lost() || parts_->databases.journal->fenced());
}

}  // namespace worldhold
