#include "worldhold/client/prediction.hpp"

namespace worldhold::client {
namespace {
/// With the server silent for this many ticks, the body waits for it.
constexpr std::size_t unconfirmed_max = 64;
}  // namespace

void Prediction::step(std::uint32_t sequence, const Input& input, CollisionSource& world) {
  if (!body_ || unconfirmed_.size() == unconfirmed_max) return;
  unconfirmed_.push_back({sequence, input});
  // Without its chunks the body stays put, and the server's states move it.
  static_cast<void>(mover_.step(*body_, input, world));
}

void Prediction::reconcile(const protocol::OwnState& state, CollisionSource& world) {
  if (state.tick <= tick_) return;
  tick_ = state.tick;
  while (!unconfirmed_.empty() && unconfirmed_.front().sequence <= state.input_sequence) unconfirmed_.pop_front();
  Body body = state.body;
  for (std::size_t i = 0; i < unconfirmed_.size(); ++i) {
    if (!mover_.step(body, unconfirmed_[i].input, world)) break;
  }
  corrections_ += body_ && body_->feet != body.feet ? 1 : 0;
  body_ = body;
}

}  // namespace worldhold::client
