#pragma once

#include <array>
#include <vector>
#include "worldhold/base/random.hpp"
#include "worldhold/model/frame.hpp"

namespace worldhold::bench {

/// The usual way: for each client, a priority for each entity that grows by one over its distance, and the most urgent
/// sent as differences from what that client has acked. It has the same budget as the edge, and its mid pages' 1/8 m.
/// The priorities run in vectors, a threshold that follows the budget stands in for sorting, and acks cost nothing
/// unless a datagram is lost.
class DeltaPeer {
 public:
  explicit DeltaPeer(std::size_t players);
  void tick(const std::vector<EntityState>& avatars);

  double updates = 0, bytes = 0;

 private:
  struct Quantised {
    std::int16_t x = 0, y = 0, z = 0, yaw = 0;
  };
  struct Viewer {
    std::vector<float> priorities;
    std::vector<Quantised> baselines;
    float threshold = 1;
  };

  void serve(std::size_t index);

  std::vector<Viewer> viewers_;
  std::vector<float> xs_, ys_, zs_;
  std::vector<Quantised> poses_;
  std::vector<std::uint32_t> chosen_;
  std::array<std::uint8_t, 1300> datagram_{};
  Random random_{2};
};

}  // namespace worldhold::bench
