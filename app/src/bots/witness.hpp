#pragma once

#include <array>
#include <deque>
#include <vector>

#include "worldhold/client/client.hpp"

namespace worldhold::app::bots {

/// Compares what the whole clients see with where the bots really were, which each learns from its own state.
class Witness {
 public:
  /// A view is checked on one tick in this many, which shares no factor with the pages' periods.
  static constexpr Tick sample_every = 5;
  static constexpr std::array<int, 5> band_starts_m{0, 6, 12, 32, 64};

  struct Band {
    std::uint64_t sightings = 0, age_ticks = 0;
    std::uint64_t watched_ticks = 0, updates = 0;
  };
  struct Findings {
    std::uint64_t in_range = 0, seen = 0;
    std::uint64_t compared = 0, mismatches = 0;
    std::vector<std::uint64_t> near_ages;  // How often each age, in ticks, was met among the nearest 16.
    std::array<Band, band_starts_m.size()> bands;
  };

  explicit Witness(std::uint32_t bots);

  void introduce(std::uint32_t bot, EntityId entity) { bots_[entity] = bot; }
  void record(std::uint32_t bot, const protocol::OwnState& own);
  /// Call it before a whole client takes the state of `tick`: its view now is what it had on each tick in between.
  void look(std::uint32_t bot, const client::Client& client, Tick tick);
  /// Checks the views for whose ticks all the bots have by now had their say.
  void judge();

  /// Drops the findings so far.
  void begin();
  /// Whether each whole client has had everyone in range in view at once.
  bool all_seen() const;

  const Findings& findings() const { return findings_; }

 private:
  static constexpr Tick ticks_kept = 256;

  struct Truth {
    Tick tick = 0;
    protocol::FinePos pos;
    Tick still_since = 0;
  };
  struct Held {
    protocol::FinePos pos;
    Tick tick = 0;  // 0 for a bot that is not seen.
    std::uint16_t updates = 0;
    std::uint8_t step_bits = 0;
  };
  struct View {
    std::uint32_t viewer;
    Tick tick;
    std::int64_t range;
    std::vector<Held> held;  // By bot.
  };
  struct Viewer {
    Tick looked = 0;
    std::vector<Held> before;
    bool has_seen_all = false;
  };

  const Truth* truth(std::uint32_t bot, Tick tick) const;
  Tick age_of(std::uint32_t bot, const Held& held, Tick tick) const;
  void check(std::uint32_t bot, const Held& held, const Truth& now);
  void judge(View& view);

  std::uint32_t count_;
  HashMap<EntityId, std::uint32_t> bots_;
  std::vector<Truth> truths_;  // By tick and bot.
  std::vector<Truth> latest_;
  Tick newest_ = 0;
  HashMap<std::uint32_t, Viewer> viewers_;
  std::deque<View> views_;
  Findings findings_;
};

}  // namespace worldhold::app::bots
