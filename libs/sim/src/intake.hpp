#pragma once

#include "requests.hpp"

namespace worldhold::sim {

/// Checks players' commands for role, rate and reach, as things stand when they arrive, and passes on those that pass.
class Intake {
 public:
  Intake(Context& context, Crowd& crowd, Vault& vault, Requests& requests, Answers& answers)
      : context_(context), crowd_(crowd), vault_(vault), requests_(requests), answers_(answers) {}

  void take(const EditVoxel& edit);
  void take(UseItems& use);
  void take(Say& say);

 private:
  bool too_fast(Allowance& allowance) const;
  Refusal check(const Player& player, std::optional<VoxelPos> touched) const;
  bool is_repeat(const Player& player, const ItemAction& action) const;

  Context& context_;
  Crowd& crowd_;
  Vault& vault_;
  Requests& requests_;
  Answers& answers_;
};

}  // namespace worldhold::sim
