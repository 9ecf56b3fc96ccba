#include "worldhold/world/world.hpp"

#include "relocation.hpp"
#include "routes.hpp"
#include "worldhold/players/tokens.hpp"
#include "worldhold/sim/scene.hpp"

namespace worldhold {
namespace {

Result<std::optional<players::TokenRules>> read_token_rules(const world::Folder& folder, const JwtSettings& jwt) {
  if (jwt.key_file.empty()) return std::nullopt;
  auto key = world::read_small_file(folder.path / jwt.key_file);
  if (!key) return fail("jwt_key_file", key.error());
  key->erase(key->find_last_not_of("\r\n") + 1);
  if (key->starts_with("\xef\xbb\xbf")) key->erase(0, 3);
  const players::TokenRules rules{jwt.algorithm, *key, jwt.audience, jwt.issuer};
  const auto sound = players::check_rules(rules);
  if (!sound) return fail(folder.settings().string(), sound.error());
  return rules;
}

}  // namespace

struct World::Parts {
  Parts(world::Folder world_folder, world::File held_lock, Settings world_settings, world::Databases opened,
        OpenOptions options)
      : folder(std::move(world_folder)),
        lock(std::move(held_lock)),
        settings(std::move(world_settings)),
        environment(std::move(options)),
        databases(std::move(opened)) {}

  Result<void> start(std::optional<world::File> tape) {
    environment.stir(databases.journal->epoch());
    const auto keep = [&](auto recovered) {
      storage = std::move(recovered);
      return databases.catalog.entries();
    };
    recorded = tape.has_value();
    scribe.emplace(environment, std::move(tape));
    return world::Storage::recover(folder, databases, generator, environment)
        .and_then(keep)
        .map([&](const std::vector<Entry>& entries) {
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
                                          .recording = recorded};
          host.emplace(*storage, *scribe, options, generator, entries);
        });
  }

  Result<Identity> sign_in(SpawnOffset first_spawn, const std::function<Result<Identity>()>& identify) const {
    Result<Identity> identity = check_spawn_offset(first_spawn, settings.limits).and_then(identify);
    if (identity) identity->first_spawn = first_spawn;
    if (identity || identity.error().code == Errc::denied || identity.error().code == Errc::invalid_argument)
      return identity;
    // Where the database is, and what ails it, is not for strangers.
    environment.log("cannot sign a player in: " + identity.error().message);
    return fail(Errc::unavailable, "the server cannot reach its players' database just now");
  }

  world::Services services() {
    return {folder, settings, generator, environment, databases, *storage, *host, storage->accounts(), keyed_orders};
  }

  const world::Folder folder;
  const world::File lock;
  const Settings settings;
  const Generator generator = Generator::create(settings.terrain).value();
  const VoxelPos spawn = settings.spawn.value_or(generator.spawn());
  world::Environment environment;
  world::Databases databases;
  std::optional<players::TokenRules> token_rules;
  std::mutex keyed_orders;
  std::unique_ptr<world::Storage> storage;
  std::optional<world::Scribe> scribe;
  std::optional<world::Host> host;
  bool recorded = false;
  std::atomic<bool> has_game = false;
};

World::World(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}
World::~World() = default;

Result<std::unique_ptr<World>> World::open(const std::filesystem::path& path, OpenOptions options) {
  const world::Folder folder{path};
  auto lock = world::lock_world(folder, options.opener);
  if (!lock) return fail(lock.error());
  auto settings = world::read_settings(folder);
  if (!settings) return fail(settings.error());
  const auto token_rules = read_token_rules(folder, settings->jwt);
  if (!token_rules) return fail(token_rules.error());
  auto databases = world::follow_database_setting(folder, *settings, options).and_then([&] {
    return world::Databases::open(folder, settings->terrain, settings->database, !options.manual_seed);
  });
  if (!databases) return fail(databases.error());
  std::optional<world::File> tape;
  if (!options.record.empty()) {
    auto started = world::Scribe::start_tape(options.record);
    if (!started) return fail(started.error());
    tape.emplace(std::move(*started));
  }
  auto parts = std::make_unique<Parts>(folder, std::move(*lock), std::move(*settings), std::move(*databases),
                                       std::move(options));
  parts->token_rules = *token_rules;
  return parts->start(std::move(tape)).map([&] { return std::unique_ptr<World>(new World(std::move(parts))); });
}

const Settings& World::settings() const { return parts_->settings; }
const Generator& World::generator() const { return parts_->generator; }
VoxelPos World::spawn() const { return parts_->spawn; }
const MaterialTable& World::materials_at_opening() const { return parts_->storage->materials_at_opening(); }

void World::tick(Commands& commands, Frame& frame) {
  parts_->environment.pass(1000 / parts_->settings.motion.ticks_per_second);
  parts_->host->turn([&](Simulation& simulation) { simulation.tick(commands, frame); });
}

void World::pump() {
  if (parts_->environment.manual()) parts_->storage->pump();
}

Result<Identity> World::sign_in_guest(std::string_view name, std::string_view secret, SpawnOffset first_spawn) {
  return parts_->sign_in(first_spawn, [&] { return parts_->storage->accounts().sign_in_guest(name, secret); });
}

Result<Identity> World::sign_in_token(std::string_view jwt, std::string_view name, SpawnOffset first_spawn) {
  if (!parts_->token_rules) return fail(Errc::denied, "this world takes no sign-in tokens (the setting jwt_key_file)");
  return parts_->sign_in(first_spawn, [&] {
    return players::verify_token(jwt, *parts_->token_rules, parts_->environment.time_ms())
        .and_then([&](const players::TokenClaims& claims) {
          return parts_->storage->accounts().sign_in_subject(claims.subject, name.empty() ? claims.name : name);
        });
  });
}

Result<std::optional<Buffer>> World::read_chunk(ChunkPos pos) const {
  Buffer bytes;
  if (!in_world(pos)) return std::nullopt;
  return world::read_record(parts_->databases.store, pos, bytes).map([&](const std::optional<ChunkRecord>& record) {
    return record ? std::optional(std::move(bytes)) : std::nullopt;
  });
}

Result<std::vector<ListedChunk>> World::list_chunks(const ChunkBox& box) const {
  constexpr ChunkVersion unreadable{0, 1};
  const store::Store& store = parts_->databases.store;
  std::vector<ListedChunk> chunks;
  Buffer bytes;
  const auto add = [&](ChunkPos pos) {
    const auto record = world::read_record(store, pos, bytes);
    chunks.push_back({pos, record && *record ? (*record)->version : unreadable});
    return true;
  };
  return store.keys(box, add).map([&] { return std::move(chunks); });
}

AdminResponse World::admin(const AdminRequest& request) { return world::route(parts_->services(), request); }

Result<void> World::administer(const Errand& errand) {
  return body_of(admin({errand.method, errand.url, {errand.fields.begin(), errand.fields.end()}}))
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
  std::optional<Refusal> verdict;
  while (!(verdict = parts_->host->turn([&](Simulation& simulation) { return simulation.verdict(ticket); })))
    parts_->storage->pump();
  if (verdict != Refusal::none) return fail(Errc::denied, reason.empty() ? std::string(describe(*verdict)) : reason);
  return parts_->storage->commit();
}

Result<void> World::install(std::unique_ptr<Game> game) {
  const std::array<std::uint64_t, 2> secret{parts_->environment.random(), parts_->environment.random()};
  const std::string bytes(reinterpret_cast<const char*>(secret.data()), sizeof secret);
  return parts_->host->turn([&](Simulation& simulation) { return simulation.install(std::move(game), bytes); })
      .map([&] { parts_->has_game = true; });
}

GameCosts World::costs() const {
  return parts_->host->look([](const Simulation& simulation) { return simulation.costs(); });
}

WorldStatus World::status() const { return world::status_of(parts_->services()); }

Result<void> World::close() {
  parts_->host->turn([](Simulation& simulation) { simulation.save_avatars(); });
  auto closed = parts_->storage->close();
  parts_.reset();
  return closed;
}

}  // namespace worldhold
