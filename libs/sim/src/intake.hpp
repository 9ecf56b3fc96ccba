#pragma once

#include "requests.hpp"

namespace worldhold::sim {

/// Checks players' commands for role, rate and reach, as things stand when they arrive, and passes on those that pass.
class Intake {
 public:
  Intake(const Objects& objects, const Referee& referee, Requests& requests, Answers& answers)
      : context_(objects.context),
        crowd_(objects.crowd),
        vault_(objects.vault),
        entries_(objects.entries),
        referee_(referee),
        requests_(requests),
        answers_(answers) {}

  void take(const EditVoxel& edit);
  void take(UseItems& use);
  void take(Act& act);
  void take(Say& say);

 private:
  bool too_fast(const Player& player, Allowance& allowance) const;
  /// Fills in Request::eyes.
  Refusal check(const Player& player, std::optional<VoxelPos> touched, Eyes& eyes) const;
  void take_command(Player& player, std::string_view line);
  bool is_repeat(const Player& player, const ItemAction& action) const;

  Context& context_;
  Crowd& crowd_;
  Vault& vault_;
  const Entries& entries_;
  const Referee& referee_;
  Requests& requests_;
  Answers& answers_;
};

}  // namespace worldhold::sim
