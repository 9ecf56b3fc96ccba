#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "worldhold/model/commands.hpp"
#include "worldhold/model/frame.hpp"

namespace worldhold::server {

using SharedFrame = std::shared_ptr<const Frame>;

/// Frames that keep their memory from tick to tick. Any thread may let one go; the pool outlives them all.
class FramePool {
 public:
  std::shared_ptr<Frame> take();

 private:
  std::mutex mutex_;
  std::vector<std::unique_ptr<Frame>> spare_;  // Guarded by mutex_.
};

/// All that passes between the tick's thread and one edge's.
class Mailbox {
 public:
  /// Never waits for the edge. Once that is far behind, further frames are merged into one copy, so it holds few of the
  /// pool's, misses no event, and goes straight to the present.
  void post(SharedFrame frame);
  /// Swaps the waiting frames, oldest first, into the empty `frames`.
  void take(std::vector<SharedFrame>& frames);

  /// Both move the commands out of their source.
  void post(Commands& commands);
  void take(Commands& commands);

 private:
  std::mutex mutex_;  // Guards the rest.
  std::vector<SharedFrame> frames_;
  std::shared_ptr<Frame> merged_;
  Commands commands_;
};

}  // namespace worldhold::server
