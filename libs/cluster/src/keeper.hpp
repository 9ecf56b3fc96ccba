#pragma once

#include "courier.hpp"
#include "worldhold/cluster/node.hpp"
#include "worldhold/model/mailbox.hpp"

namespace worldhold::cluster {

/// Gets a simulation the locks that it wants, and gives up those that it has let go of. The simulation may change an
/// object only from a grant until its release, and a release is carried out only once the change is in the database.
class Keeper {
 public:
  Keeper(const Registry& registry, Courier& courier, Duties& duties, NodeId self)
      : registry_(registry), courier_(courier), duties_(duties), self_(self) {}

  /// For one thread. Returns what has been granted. After an error nothing is lost.
  [[nodiscard]] Result<std::vector<Grant>> trade(const ClusterView& view);

  bool has_more() const { return !wanted_.empty(); }

  /// With this age, the holder is not asked for it.
  static constexpr Age only_if_free = INT64_MAX;
  Mailbox<Want> wants;
  Mailbox<Release> releases;

 private:
  void gather();
  [[nodiscard]] Result<std::vector<Registry::Holding>> exchange();

  const Registry& registry_;
  Courier& courier_;
  Duties& duties_;
  const NodeId self_;

  HashMap<LockId, std::uint64_t> granted_;
  std::uint64_t last_serial_ = 0;
  HashMap<LockId, Age> wanted_;
  std::vector<Release> releasing_;
};

}  // namespace worldhold::cluster
