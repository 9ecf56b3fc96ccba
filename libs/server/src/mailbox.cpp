#include "mailbox.hpp"

namespace worldhold::server {
namespace {
constexpr std::size_t waiting_frames_max = 4;
}

std::shared_ptr<Frame> FramePool::take() {
  const auto give_back = [this](Frame* frame) {
    const std::lock_guard lock(mutex_);
    spare_.emplace_back(frame);
  };
  const std::lock_guard lock(mutex_);
  if (spare_.empty()) return {new Frame, give_back};
  Frame* frame = spare_.back().release();
  spare_.pop_back();
  return {frame, give_back};
}

void Mailbox::post(SharedFrame frame) {
  const std::lock_guard lock(mutex_);
  if (merged_) {
    merged_->absorb(*frame);
  } else if (frames_.size() == waiting_frames_max) {
    merged_ = std::make_shared<Frame>(*frame);
  } else {
    frames_.push_back(std::move(frame));
  }
}

void Mailbox::take(std::vector<SharedFrame>& frames) {
  const std::lock_guard lock(mutex_);
  frames.swap(frames_);
  if (merged_) frames.push_back(std::move(merged_));
}

void Mailbox::post(Commands& commands) {
  const std::lock_guard lock(mutex_);
  commands_.take(commands);
}

void Mailbox::take(Commands& commands) {
  const std::lock_guard lock(mutex_);
  commands.take(commands_);
}

}  // namespace worldhold::server
