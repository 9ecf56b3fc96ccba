#pragma once

#include <optional>

#include "worldhold/base/ring.hpp"
#include "worldhold/motion/step.hpp"
#include "worldhold/protocol/datagram.hpp"

namespace worldhold::client {

/// The player's own body: the server's last word, with the inputs that it has not applied yet run on top.
class Prediction {
 public:
  explicit Prediction(MotionRules rules) : mover_(rules) {}

  void step(std::uint32_t sequence, const Input& input, CollisionSource& world);
  /// A state older than one before it is ignored.
  void reconcile(const protocol::OwnState& state, CollisionSource& world);

  /// Nothing before the server's first state.
  const std::optional<Body>& body() const { return body_; }
  /// How often the server has put the body somewhere else than was predicted.
  std::uint32_t corrections() const { return corrections_; }

 private:
  struct Step {
    std::uint32_t sequence = 0;
    Input input;
  };

  Mover mover_;
  Ring<Step> unconfirmed_;
  std::optional<Body> body_;
  Tick tick_ = 0;
  std::uint32_t corrections_ = 0;
};

}  // namespace worldhold::client
