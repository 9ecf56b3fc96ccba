#pragma once

#include <vector>

#include <map>
#include "session.hpp"

namespace worldhold::edge {

/// What every client is told, wherever it is: materials, entity types, world-wide state, where the assets are, and
/// chat.
class Bulletin {
 public:
  Bulletin(Sessions& sessions, protocol::MessagePool& pool, const MaterialTable& materials);

  void apply(const Frame& frame);
  void announce(const protocol::AssetsChanged& assets);
  /// Brings a newcomer up to date.
  void brief(Session& session);
  void pass_on(const std::vector<Said>& chat);

 private:
  void tell_all(const protocol::MessageRef& message);
  void keep_types(std::vector<EntityType> types);

  Sessions& sessions_;
  protocol::MessagePool& pool_;
  std::vector<Material> materials_;
  protocol::MessageRef all_materials_;  // Made when first needed.
  protocol::MessageRef assets_, types_;
  std::map<std::string, protocol::MessageRef> facts_;
  std::vector<protocol::MessageRef> chat_;
};

}  // namespace worldhold::edge
