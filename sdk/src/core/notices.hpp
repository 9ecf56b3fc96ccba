#pragma once

#include <optional>
#include <string>

#include "worldhold.h"
#include "worldhold/base/hash_map.hpp"
#include "worldhold/base/ring.hpp"
#include "worldhold/client/events.hpp"

namespace worldhold::sdk {

template <int Bits>
wh_pos to_c(GridPos<Bits> p) {
  return {p.x, p.y, p.z};
}

/// A wh_event that owns what it points to.
struct Notice {
  wh_event_kind kind = WH_EVENT_STATE;
  std::uint32_t code = 0;
  std::uint32_t request = 0;
  wh_pos pos{};
  std::uint64_t version = 0;
  std::string name, text;
  Buffer data;
};

/// What waits for wh_poll_event.
class Notices {
 public:
  void add(Notice notice);
  /// Passes over the events that are not the host's business.
  void add(const client::Event& event);
  /// A chunk waits at most once, and behind all else, so that a flood of them pushes nothing out.
  void add_changed(ChunkPos pos);

  /// `out` points into this object until the next call.
  bool take(wh_event& out);

 private:
  Ring<Notice> waiting_;
  Ring<ChunkPos> changed_in_order_;
  HashSet<ChunkPos> changed_;
  Notice taken_;
};

}  // namespace worldhold::sdk
