#pragma once

#include <vector>

#include "session.hpp"

namespace worldhold::edge {

/// What every client is told, wherever it is: the materials, where the assets are, and chat.
class Bulletin {
 public:
  Bulletin(Sessions& sessions, protocol::MessagePool& pool, const MaterialTable& materials);

  void apply(const Frame& frame);
  void announce(const protocol::AssetsChanged& assets);
  /// Brings a newcomer up to date.
  void brief(Session& session);

 private:
  void tell_all(const protocol::MessageRef& message);

  Sessions& sessions_;
  protocol::MessagePool& pool_;
  std::vector<Material> materials_;
  protocol::MessageRef all_materials_;  // Made when first needed.
  protocol::MessageRef assets_;
  std::vector<protocol::MessageRef> chat_;
};

}  // namespace worldhold::edge
