#pragma once

#include <map>
#include "courier.hpp"
#include "worldhold/cluster/registry.hpp"

namespace worldhold::cluster {

/// Judges who has died, by counting its own heartbeats, so no clock need agree with another. A wrong judgement costs a
/// restart and never data: that is kept safe by fencing.
class Watch {
 public:
  Watch(const Registry& registry, const Courier& courier, NodeId self)
      : registry_(registry), courier_(courier), self_(self) {}

  /// Call one of these two each heartbeat. This returns those to take over.
  std::vector<Member> observe(const Roll& roll, bool hears);
  /// The database could not be reached. True once this server seems to be cut off from everything.
  bool miss();

 private:
  struct Signs {
    std::uint64_t beat = 0, letters = 0;
    // In heartbeats.
    int silent = 0, failing = 0, suspected = 0;
  };

  void listen();

  const Registry& registry_;
  const Courier& courier_;
  const NodeId self_;
  std::map<NodeId, Signs> signs_;
  int sound_beats_ = 0, missed_beats_ = 0;
};

}  // namespace worldhold::cluster
