#pragma once

#include <vector>

#include "worldhold/base/hash_map.hpp"
#include "worldhold/client/focus.hpp"
#include "worldhold/protocol/messages.hpp"

namespace worldhold::client {

/// The client's copies of the edits in distant nodes. It fetches only what is needed, and finds what has changed by
/// asking for the roots now and then, and following the stamps that differ.
class Horizon {
 public:
  /// True once it is known: with its voxels if `drawn`, and otherwise as far as its children go. Until then it is
  /// fetched.
  bool need(NodePos node, bool drawn);
  void forget(NodePos node) { nodes_.erase(node); }
  /// Empty where nothing is touched or known.
  Bytes voxels(NodePos node) const;
  /// As far as its parent tells.
  bool has_edits(NodePos node) const;

  void apply(const protocol::NodeData& data);
  void forget_session();
  /// Call it once a tick.
  std::vector<protocol::WantNode> next_wants(const Focus& focus, std::uint32_t ticks_per_second);
  /// Those that may look different since the last call.
  std::vector<NodePos> take_changed() { return std::exchange(changed_, {}); }

 private:
  struct Copy {
    NodeEdits edits;
    bool drawn = false;
    bool has_stamps = false, has_voxels = false;
    bool refused = false;
  };

  bool is_known_blank(NodePos node) const;

  HashMap<NodePos, Copy> nodes_;
  HashSet<NodePos> due_;
  HashMap<NodePos, bool> asked_;  // Whether with its voxels.
  std::vector<NodePos> changed_;
  std::uint32_t calls_ = 0;
};

}  // namespace worldhold::client
