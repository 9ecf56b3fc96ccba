#include "worldhold/world/world.hpp"

#include "parts.hpp"
#include "relocation.hpp"
#include "worldhold/sim/scene.hpp"

namespace worldhold {
namespace {

constexpr int settling_seconds = 15;

}  // namespace

Result<void> World::Parts::start(std::optional<world::File> tape, std::unique_ptr<cluster::Bus> bus) {
  environment.stir(databases.journal->epoch());
  const auto keep = [&](auto recovered) {
    storage = std::move(recovered);
    if (bus)
      membership = std::make_unique<world::Membership>(databases, *storage, generator, environment, std::move(bus));
    return databases.shelf().entries();
  };
  const auto simulate = [&](std::vector<Entry> entries) {
    const SimulationOptions options{.motion = settings.motion,
                                    .limits = settings.limits,
                                    .free_building = settings.free_building,
                                    .starting_items = settings.starting_items,
                                    .players_max = settings.players_max,
                                    .spawn = spawn,
                                    .spawn_is_set = settings.spawn.has_value(),
                                    .run = storage->run(),
                                    .generation = databases.journal->epoch(),
                                    .last_record = databases.journal->committed(),
                                    .entity_view_metres = settings.entity_view_metres,
                                    .terrain_view_metres = settings.terrain_view_metres,
                                    .http_origins = settings.http_origins,
                                    .seed = environment.random(),
                                    .recording = recorded,
                                    .node = databases.member.id,
                                    .region_bits = databases.registry ? databases.registry->region_bits() : 0,
                                    .checkered = environment.options().cluster.checkered};
    host.emplace(*storage, membership.get(), *scribe, options, generator, std::move(entries));
    return membership ? membership->start() : Result<void>();
  };
  recorded = tape.has_value();
  scribe.emplace(environment, std::move(tape));
  return world::Storage::recover(folder, settings, databases, generator, environment)
      .and_then(keep)
      .and_then(simulate)
      .and_then([&] {
        if (!membership || environment.options().opener != Opener::command) return Result<void>();
        tick_alone();
        return membership->wait(settling_seconds, [this] {
          return host->turn([](Simulation& simulation) { return simulation.knows_everyone(); });
        });
      });
}

World::World(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}
World::~World() = default;

Result<std::unique_ptr<World>> World::open(const std::filesystem::path& path, OpenOptions options) {
  const world::Folder folder{path};
  std::optional<world::File> lock;
  if (options.cluster.exchange == nullptr) {
    auto locked = world::lock_world(folder, options.opener);
    if (!locked) return fail(locked.error());
    lock.emplace(std::move(*locked));
  }
  auto settings = world::read_settings(folder);
  if (!settings) return fail(settings.error());
  const auto token_rules = Parts::read_token_rules(folder, settings->jwt);
  if (!token_rules) return fail(token_rules.error());
  auto bus = world::connect_bus(folder, *settings, options);
  if (!bus) return fail(bus.error());
  auto databases = world::follow_database_setting(folder, *settings, options).and_then([&] {
    if (!*bus) return world::Databases::open(folder, settings->terrain, settings->database, !options.manual_seed);
    return world::follow_cluster_setting(folder, *settings, options).and_then([&] {
      return world::Databases::join(folder, *settings, world::profile_of(*settings, options));
    });
  });
  if (!databases) return fail(databases.error());
  std::optional<world::File> tape;
  if (!options.record.empty()) {
    auto started = world::Scribe::start_tape(options.record);
    if (!started) return fail(started.error());
    tape.emplace(std::move(*started));
  }
  auto parts =
      std::make_unique<Parts>(folder, std::move(lock), std::move(*settings), std::move(*databases), std::move(options));
  parts->token_rules = *token_rules;
  return parts->start(std::move(tape), std::move(*bus)).map([&] {
    parts->start_chores();
    return std::unique_ptr<World>(new World(std::move(parts)));
  });
}

const Settings& World::settings() const { return parts_->settings; }
const Generator& World::generator() const { return parts_->generator; }
VoxelPos World::spawn() const { return parts_->spawn; }
const MaterialTable& World::materials_at_opening() const { return parts_->storage->materials_at_opening(); }

Duration World::tick(Commands& commands, Frame& frame) {
  parts_->environment.pass(1000 / parts_->settings.motion.ticks_per_second);
  Duration waited{};
  if (parts_->membership) {
    waited = parts_->tick_with_others(commands, frame);
  } else {
    parts_->host->turn([&](Simulation& simulation) { simulation.tick(commands, frame); });
  }
  if (parts_->levels) parts_->levels->note(frame);
  return waited;
}

void World::pump() {
  if (!parts_->environment.manual()) return;
  parts_->membership ? parts_->membership->pump() : parts_->storage->pump();
  while (parts_->levels && parts_->levels->work() == true) {
  }
}

Result<std::optional<Buffer>> World::read_chunk(ChunkPos pos) const {
  Result<std::optional<Buffer>> found;
  if (!in_world(pos)) return found;
  const auto keep = [&](ChunkPos, const Result<Bytes>& bytes) {
    found = bytes.and_then(world::parse_stored).map([&](const std::optional<ChunkRecord>& record) {
      return record ? std::optional(Buffer(bytes->begin(), bytes->end())) : std::nullopt;
    });
    return true;
  };
  return parts_->databases.shelf().read({&pos, 1}, keep).and_then([&] { return std::move(found); });
}

Result<std::vector<ListedChunk>> World::list_chunks(const ChunkBox& box) const {
  return parts_->databases.shelf().list(box, true);
}

Result<NodeEdits> World::read_node(NodePos node) const {
  return parts_->levels ? parts_->levels->read(node) : NodeEdits();
}

AdminResponse World::admin(const AdminRequest& request) { return world::route(parts_->services(), request); }

Result<void> World::administer(const Errand& errand) {
  return body_of(admin({errand.method, errand.url, {errand.fields.begin(), errand.fields.end()}, "", {"rules"}}))
      .map([](const std::string&) {});
}

Result<void> World::run(const Script& script, Handle actor) {
  if (!parts_->has_game || parts_->recorded)
    return fail(Errc::invalid_argument, "a script needs a game, and a world that is not being recorded");
  std::string reason;
  const Script noting = [&](Scene& scene) {
    script(scene);
    reason = scene.stopped() && !scene.parked() ? scene.reason() : "";
  };
  const std::uint32_t ticket =
      parts_->host->turn([&](Simulation& simulation) { return simulation.order(noting, actor); });
  const Refusal verdict = world::await_verdict(parts_->services(), ticket, [&] { parts_->storage->pump(); });
  if (verdict != Refusal::none) return fail(Errc::denied, reason.empty() ? std::string(describe(verdict)) : reason);
  return parts_->storage->commit();
}

Result<void> World::install(std::unique_ptr<Game> game) {
  if (const auto defined =
          parts_->membership ? parts_->membership->define(game->definitions().materials) : std::vector<MaterialId>();
      !defined)
    return fail(defined.error());
  const std::string secret = parts_->environment.secret();
  return parts_->host->turn([&](Simulation& simulation) { return simulation.install(std::move(game), secret); })
      .map([&] { parts_->has_game = true; });
}

GameCosts World::costs() const {
  return parts_->host->look([](const Simulation& simulation) { return simulation.costs(); });
}

WorldStatus World::status() const {
  WorldStatus status = world::status_of(parts_->services());
  status.last_backup_ms = parts_->last_backup_ms;
  return status;
}

void World::interrupt() { parts_->environment.stopping = true; }

Result<void> World::close() {
  interrupt();
  parts_->caretaker.reset();
  parts_->ledger_trimmer.reset();
  if (!parts_->membership) parts_->host->turn([](Simulation& simulation) { simulation.save_avatars(); });
  auto closed = parts_->membership ? parts_->leave_cluster() : parts_->storage->close();
  parts_.reset();
  return closed;
}

}  // namespace worldhold
