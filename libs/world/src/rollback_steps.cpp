#include <thread>

#include "rollback_steps.hpp"

namespace worldhold::world {
namespace {

constexpr std::size_t step_reversals_max = 4096, step_chunks_max = 64, step_transfers_max = 1000;
constexpr std::size_t unwritten_bytes_max = 16 << 20;
constexpr std::uint64_t more_resident_chunks_max = 16'384;
constexpr int room_waits_max = 1000;

/// Of the list or, if it is one run, of that.
std::array<std::vector<Reversal>, 2> halves_of(const std::vector<Reversal>& reversals) {
  if (reversals.size() == 1) {
    Reversal first = reversals.front(), second = first;
    first.more /= 2;
    second.index += first.more + 1;
    second.more -= first.more + 1;
    return {{{first}, {second}}};
  }
  const auto middle = reversals.begin() + std::ssize(reversals) / 2;
  return {{{reversals.begin(), middle}, {middle, reversals.end()}}};
}

}  // namespace

RollbackSteps::RollbackSteps(const Services& world, std::uint64_t number)
    : world_(world), resident_before_(resident_chunks()), number_(number) {}

std::uint64_t RollbackSteps::resident_chunks() const {
  return world_.host.look([](const Simulation& simulation) { return simulation.stats().resident_chunks; });
}

Result<void> RollbackSteps::add(Reversal reversal) {
  const std::size_t transfers = reversal.items.size() + (reversal.remnant ? 1 : 0);
  const bool is_full = step_.size() == step_reversals_max || transfers_ + transfers > step_transfers_max ||
                       (chunks_ == step_chunks_max && step_.back().chunk != reversal.chunk);
  if (auto taken = is_full ? take_step() : Result<void>(); !taken) return taken;
  chunks_ += step_.empty() || step_.back().chunk != reversal.chunk ? 1 : 0;
  transfers_ += transfers;
  step_.push_back(std::move(reversal));
  return {};
}

Result<void> RollbackSteps::make_room() {
  const auto is_crowded = [this] { return resident_chunks() > resident_before_ + more_resident_chunks_max; };
  if (world_.storage.waiting_bytes() < unwritten_bytes_max && !is_crowded()) return {};
  if (auto flushed = world_.storage.flush(); !flushed || world_.environment.manual()) return flushed;
  if (!world_.environment.threaded()) world_.host.turn([](Simulation& simulation) { simulation.shed(); });
  // The ticks let go of those that are stored.
  for (int waits = 0; waits < room_waits_max && is_crowded() && !world_.environment.stopping; ++waits)
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  return {};
}

Result<void> RollbackSteps::take_step() {
  chunks_ = transfers_ = 0;
  return step_.empty() ? Result<void>() : reverse(std::exchange(step_, {}));
}

Result<void> RollbackSteps::reverse(std::vector<Reversal> reversals) {
  if (auto room = make_room(); !room) return room;
  if (world_.environment.stopping) return fail(Errc::unavailable, "the server is stopping");
  const auto tally = std::make_shared<RollbackTally>();
  const auto step = std::make_shared<const RollbackStep>(RollbackStep{number_, std::move(reversals)});
  const std::uint32_t ticket = world_.host.turn([&](Simulation& simulation) { return simulation.order(step, tally); });
  const Refusal verdict = await_verdict(world_, ticket, [this] {
    world_.storage.load_chunks();
    world_.storage.load_players();
  });
  // Only the simulation knows how many of the voxels carry data, which counts against a transaction's size.
  if (verdict == Refusal::too_large && (step->reversals.size() > 1 || step->reversals.front().more > 0)) {
    auto halves = halves_of(step->reversals);
    return reverse(std::move(halves[0])).and_then([&] { return reverse(std::move(halves[1])); });
  }
  if (verdict != Refusal::none) return fail(Errc::unavailable, std::string(describe(verdict)));
  total.restored += tally->restored;
  total.spared += tally->spared;
  move_to_end(total.unpaid, tally->unpaid);
  return {};
}

Result<void> RollbackSteps::finish() {
  auto done = take_step();
  // Loot that had been built with is there now, since the building has been refunded.
  for (Reversal& reversal : std::exchange(total.unpaid, {}))
    done = done.and_then([&] { return add(std::move(reversal)); });
  return done.and_then([this] { return take_step(); }).and_then([this] { return world_.storage.commit(); });
}

}  // namespace worldhold::world
