#pragma once

#include <memory>
#include "worldhold/sim/simulation.hpp"

namespace worldhold {

/// Makes a recorded simulation's calls again, and checks after each tick that the world's hash is the same.
class Replay {
 public:
  explicit Replay(GameMaker make_game) : make_game_(std::move(make_game)) {}

  /// Takes the next call of Outbox::tape, without its length. Errc::conflict: the world has turned out otherwise.
  [[nodiscard]] Result<void> play(Bytes call);
  /// The last tick whose hash has been found right.
  Tick checked() const { return checked_; }
  std::uint64_t world_hash() const { return simulation_ ? simulation_->world_hash() : 0; }

 private:
  Result<void> start(ByteReader& in);

  GameMaker make_game_;
  std::unique_ptr<Simulation> simulation_;
  Frame frame_;
  Tick checked_ = 0;
};

}  // namespace worldhold
