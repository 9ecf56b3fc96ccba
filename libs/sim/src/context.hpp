#pragma once

#include <algorithm>

#include <utility>
#include "worldhold/base/random.hpp"
#include "worldhold/sim/simulation.hpp"

namespace worldhold::sim {

/// What all parts of one simulation share.
struct Context {
  Tick ticks_in(std::uint32_t seconds) const { return seconds * options.motion.ticks_per_second; }
  /// At least one.
  Tick ticks_for(double seconds) const {
    return static_cast<Tick>(std::clamp(seconds * options.motion.ticks_per_second + 0.5, 1.0, 1e9));
  }
  /// Rules that fail on every tick must not flood it.
  void log(std::string line) {
    if (std::exchange(log_second, tick / ticks_in(1)) != tick / ticks_in(1)) log_lines = 0;
    if (++log_lines > 20) return;
    // Players' text may be in it, and must not pass for further lines.
    line.resize(std::min<std::size_t>(line.size(), 2048));
    std::replace_if(
        line.begin(), line.end(), [](unsigned char letter) { return letter < ' ' || letter == 0x7f; }, ' ');
    outbox.log.push_back(std::move(line));
  }
  bool is_chest(MaterialId material) const {
    return material < materials.size() && materials[material].name == chest_name;
  }
  bool in_cluster() const { return options.node != NodeId{}; }
  /// It has come, gone, or changed in more than its pose.
  void note_news_of(EntityId entity) {
    if (in_cluster()) newsworthy.push_back(entity);
  }

  /// The record that the transactions of this moment go into.
  JournalPosition open_record() const { return last_record + 1; }

  const SimulationOptions options;
  MaterialTable materials;
  JournalPosition last_record = 0;
  Tick tick = 0;
  Progress progress;
  bool leads = !in_cluster();  // It runs what belongs to no place.
  Outbox outbox;
  Frame news;                        // For the next frame.
  std::vector<EntityId> newsworthy;  // For the other servers.
  Random random{options.seed};
  std::uint32_t log_second = 0, log_lines = 0;
};

/// A token bucket, full at first.
class Allowance {
 public:
  bool take(const Context& context, std::uint32_t per_second, std::uint32_t burst) {
    const std::uint64_t cost = context.ticks_in(1);
    used_ -= std::min(used_, std::uint64_t{context.tick - counted_} * per_second);
    counted_ = context.tick;
    if (used_ + cost > burst * cost) return false;
    used_ += cost;
    return true;
  }

 private:
  std::uint64_t used_ = 0;
  Tick counted_ = 0;
};

}  // namespace worldhold::sim
