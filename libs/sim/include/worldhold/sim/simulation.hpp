#pragma once

#include <memory>
#include <span>

#include "worldhold/model/commands.hpp"
#include "worldhold/model/limits.hpp"
#include "worldhold/model/mail.hpp"
#include "worldhold/model/rollback.hpp"
#include "worldhold/motion/step.hpp"
#include "worldhold/sim/game.hpp"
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
  std::uint32_t entity_view_metres = 128, terrain_view_metres = 256;
  std::vector<std::string> http_origins;  // Whom a game may call.
  std::uint64_t seed = 0;                 // Clients must not be able to guess it.
  bool recording = false;                 // Every call then goes into Outbox::tape, for a Replay.

  NodeId node{};  // Unless 0, it shares the world with other servers, and cannot be recorded.
  int region_bits = 8;
  bool checkered = false;  // For tests: regions go to the servers in turn, whatever the leases say.
};

struct PathCounts {
  std::uint64_t searched = 0, taken_on_trust = 0, liars = 0;
};

/// Of the entities that have come from other servers.
struct HandOverCounts {
  std::uint64_t all = 0, late = 0;  // Late: it was more than two ticks on its way.
};

struct SimulationStats {
  std::uint64_t avatars = 0, resident_chunks = 0, resident_holders = 0, requests_saved = 0, requests_refused = 0;
  Refusal refusing = Refusal::none;
  std::uint64_t queued = 0, entities = 0;
  PathCounts paths;
  HandOverCounts hand_overs;
  std::uint64_t locks = 0;
};

struct GameCosts {
  std::vector<HandlerCost> handlers;
  /// The costliest, in Lua instructions. Avatar 0 is the world itself.
  std::vector<std::pair<AvatarId, std::uint64_t>> owners;
  std::vector<std::pair<SectorPos, std::uint64_t>> places;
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

/// The entry in which a world keeps the secret of Simulation::install.
Entry secret_entry(std::string secret);

/// Owns the truth of one world. It touches no disk, socket or clock, and the same calls give the same results.
/// One thread at a time. After each call, its owner empties outbox().
class Simulation {
 public:
  Simulation(const SimulationOptions& options, const Generator& generator, MaterialTable materials,
             std::vector<Entry> entries = {});
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;
  ~Simulation();

  /// Empties the lists of `inbox`.
  void receive(Inbox& inbox);
  /// Takes and clears `commands`, and overwrites `frame` with all that has happened since the last tick.
  void tick(Commands& commands, Frame& frame);
  // In a cluster a tick is these three instead, with time for letters to pass in between.
  /// Sends off the commands for avatars that are elsewhere.
  void forward(Commands& commands);
  /// Takes and clears the rest, and moves this server's share of the world.
  void step(Commands& commands);
  /// The frame holds the others' news as well.
  void finish(Frame& frame);

  /// In a cluster: gathers the locks, and keeps them from every transaction, here or elsewhere. Returns a ticket.
  std::uint32_t reserve(std::vector<LockId> locks);
  /// Whether each of the other servers has told it what it runs.
  bool knows_everyone() const;
  /// Whether it runs entities that another server could take.
  bool has_more_to_hand_over() const;
  std::size_t locks_missing(std::uint32_t ticket) const;
  /// Lets go of them. The database may hold other chunks than before within `replaced`.
  void end_reservation(std::uint32_t ticket, std::optional<ChunkBox> replaced);

  /// Defines the names that are new, and records that a stage's patches now lie over `box`. Edits there wait until the
  /// chunk store has them. After an error nothing has changed.
  [[nodiscard]] Result<Published> publish(std::uint64_t stage, Cause cause, const VoxelBox& box,
                                          std::span<const Material> materials);

  /// Replaces the game, if there is one. `secret` has 16 random bytes, which a world takes if it has none yet.
  /// After an error nothing has changed.
  [[nodiscard]] Result<void> install(std::unique_ptr<Game> game, const std::string& secret);
  /// These return a ticket for verdict(). A script needs a game, and cannot be recorded.
  std::uint32_t order(OperatorOrder order);
  std::uint32_t order(Script script, Handle actor);
  /// The tally is good once the verdict is Refusal::none.
  std::uint32_t order(std::shared_ptr<const RollbackStep> step, std::shared_ptr<RollbackTally> tally);
  /// Runs the requests that wait, without a tick. nullopt: the order still needs something from storage.
  /// With Refusal::none its record is in the outbox, and is saved with the next commit.
  std::optional<Refusal> verdict(std::uint32_t ticket);
  /// These three do nothing for an avatar that is not online or on its way.
  void dismiss(AvatarId avatar, const std::string& reason);
  void set_role(AvatarId avatar, Role role);
  void tell(AvatarId avatar, const std::string& text);
  struct Whereabouts {
    Position feet;
    NodeId server{};
  };
  /// Nothing unless it is online.
  std::optional<Whereabouts> find(AvatarId avatar) const;
  /// The names and places of those who are online, up to that many.
  std::vector<std::pair<std::string, Position>> everyone(std::size_t most) const;

  /// Puts every avatar and persistent entity that has changed into the outbox.
  void save_avatars();
  /// For an owner that never ticks: lets go of the news, and of the chunks that the store has.
  void shed();

  Outbox& outbox();
  const MaterialTable& materials() const;
  SimulationStats stats() const;
  GameCosts costs() const;
  /// While recording: a hash of every frame and record so far.
  std::uint64_t world_hash() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace worldhold
