#pragma once

#include <thread>

#include "edges.hpp"
#include "errands.hpp"

namespace worldhold::server {

/// Steps the world at its rate, from the edges' commands to their frames. The pool outlives the edges.
class TickThread {
 public:
  TickThread(World& world, FramePool& frames, Edges& edges, Errands& errands, Metrics& metrics);

 private:
  std::jthread thread_;
};

}  // namespace worldhold::server
