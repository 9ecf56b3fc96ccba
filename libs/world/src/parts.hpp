#pragma once

#include <set>
#include "levels.hpp"
#include "routes.hpp"
#include "worldhold/players/tokens.hpp"

namespace worldhold {

struct World::Parts {
  Parts(world::Folder world_folder, std::optional<world::File> held_lock, Settings world_settings,
        world::Databases opened, OpenOptions options)
      : folder(std::move(world_folder)),
        lock(std::move(held_lock)),
        settings(std::move(world_settings)),
        environment(std::move(options), opened.registry.has_value()),
        databases(std::move(opened)) {}

  ~Parts() { environment.stopping = true; }

  /// `bus` is null outside a cluster.
  Result<void> start(std::optional<world::File> tape, std::unique_ptr<cluster::Bus> bus);
  static Result<std::optional<players::TokenRules>> read_token_rules(const world::Folder& folder,
                                                                     const JwtSettings& jwt);
  Result<Identity> sign_in(SpawnOffset first_spawn, const std::function<Result<Identity>()>& identify) const;
  world::Services services() {
    return {folder,       settings,  generator,       environment, databases, *storage, *host, storage->accounts(),
            keyed_orders, rollbacks, membership.get()};
  }

  /// Finishes rollbacks that were cut short, and on a server starts the backups and the trimming of the ledger.
  void start_chores();
  void back_up_if_due();
  void start_trimming_ledger();

  // In a cluster.
  Duration tick_with_others(Commands& commands, Frame& frame);
  /// For a command, and for a server that is stopping: both still have letters to read and write.
  void tick_alone();
  Result<void> leave_cluster();

  const world::Folder folder;
  const std::optional<world::File> lock;
  const Settings settings;
  const Generator generator = Generator::create(settings.terrain).value();
  const VoxelPos spawn = settings.spawn.value_or(generator.spawn());
  world::Environment environment;
  world::Databases databases;
  std::optional<players::TokenRules> token_rules;
  std::mutex keyed_orders, rollbacks;
  std::unique_ptr<world::Storage> storage;
  std::unique_ptr<world::Membership> membership;
  std::optional<world::Scribe> scribe;
  std::optional<world::Host> host;
  std::optional<world::Levels> levels;  // Only on a server with a horizon.
  bool recorded = false;
  std::atomic<bool> has_game = false;
  std::unique_ptr<world::Worker> ticker;
  std::atomic<std::int64_t> last_backup_ms = 0;
  std::string backup_problem;
  std::unique_ptr<world::Worker> caretaker, ledger_trimmer;
};

}  // namespace worldhold
