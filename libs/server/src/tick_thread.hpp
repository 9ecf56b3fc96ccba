#pragma once

#include <thread>

#include "edge_thread.hpp"

namespace worldhold::server {

/// Steps the world at its rate, from the edge's commands to the edge's frames. The pool outlives the edge.
class TickThread {
 public:
  TickThread(World& world, FramePool& frames, EdgeThread& edge, Metrics& metrics);

 private:
  std::jthread thread_;
};

}  // namespace worldhold::server
