#pragma once

#include <memory>
#include <span>

#include "worldhold/model/commands.hpp"
#include "worldhold/model/limits.hpp"
#include "worldhold/model/mail.hpp"
#include "worldhold/motion/step.hpp"
#include "worldhold/terrain/generator.hpp"

namespace worldhold {

struct SimulationOptions {
  MotionRules motion;
  PlayerLimits limits;
  bool free_building = true;  // Or else placing a voxel takes an item, and digging gives one.
  std::vector<Item> starting_items;
  std::uint32_t players_max = 20'000;
  VoxelPos spawn;
  bool spawn_is_set = false;     // Newcomers then start level with it, and not on the generated ground.
  std::uint32_t run = 1;         // Random, and never 0: see ChunkVersion.
  std::uint32_t generation = 1;  // Greater than that of any earlier owner of the world.
  JournalPosition last_record = 0;
};

struct SimulationStats {
  std::uint64_t avatars = 0, resident_chunks = 0, resident_holders = 0, requests_saved = 0, requests_refused = 0;
  Refusal refusing = Refusal::none;
};

struct Published {
  JournalPosition record = 0;
  std::vector<MaterialId> ids;
};

/// A transfer that the operator asks for.
struct OperatorOrder {
  /// The holder that a key belongs to.
  HolderId key_holder() const { return from.id != outside ? from.id : to.id; }

  Party from, to;
  std::optional<Item> item;  // Absent: all that `from` holds.
  std::string key;           // Unless empty, a Receipt is saved with the transfer. The caller has looked for one.
  std::uint64_t fingerprint = 0;
};

/// Owns the truth of one world. It touches no disk, socket or clock, and the same calls give the same results.
/// One thread at a time. After each call, its owner empties outbox().
class Simulation {
 public:
  Simulation(const SimulationOptions& options, const Generator& generator, MaterialTable materials);
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;
  ~Simulation();

  /// Empties the lists of `inbox`.
  void receive(Inbox& inbox);
  /// Takes and clears `commands`, and overwrites `frame` with all that has happened since the last tick.
  void tick(Commands& commands, Frame& frame);

  /// Defines the names that are new, and records that a stage's patches now lie over `box`. Edits there wait until the
  /// chunk store has them. After an error nothing has changed.
  [[nodiscard]] Result<Published> publish(std::uint64_t stage, Cause cause, const ChunkBox& box,
                                          std::span<const Material> materials);

  /// Returns a ticket for verdict().
  std::uint32_t order(OperatorOrder order);
  /// Runs the requests that wait, without a tick. nullopt: the order still needs something from storage.
  /// With Refusal::none its record is in the outbox, and is saved with the next commit.
  std::optional<Refusal> verdict(std::uint32_t ticket);
  /// These two do nothing for an avatar that is not online or on its way.
  void dismiss(AvatarId avatar, const std::string& reason);
  void set_role(AvatarId avatar, Role role);
  bool online(AvatarId avatar) const;

  /// Puts every avatar that has changed into the outbox.
  void save_avatars();

  Outbox& outbox();
  const MaterialTable& materials() const;
  SimulationStats stats() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace worldhold
