#include "simulator.hpp"
#include "worldhold/rules/rules.hpp"

namespace worldhold::simulator {

using testing::must;

Simulator::Simulator(std::uint64_t seed, const Settings& settings, std::string lua, std::filesystem::path record)
    : random(seed), lua_(std::move(lua)), record_(std::move(record)) {
  must(World::create(folder_.path(), settings));
  open();
}

void Simulator::open() {
  const auto time_ms = OpenOptions().manual_time_ms + now_.time_since_epoch() / std::chrono::milliseconds(1);
  world_ = must(World::open(folder_.path(), {.manual_seed = random.next(),
                                             .manual_time_ms = time_ms,
                                             .log = [this](std::string_view line) { log.emplace_back(line); },
                                             .record = std::exchange(record_, {})}));
  if (!lua_.empty()) must(world_->install(must(rules::load_game(rules::pack_source({{"main.lua", lua_}})))));
  edge_ = std::make_unique<edge::Edge>(server::edge_options(world_->settings()), world_->materials_at_opening());
}

void Simulator::crash() {
  for (Player& player : players) disconnect(player);
  edge_.reset();
  world_.reset();
  held_back_.reset();
  answers_.clear();
  history_.clear();
  open();
}

Player& Simulator::add_player(SpawnOffset spawn, bool thin) {
  connect(players.emplace_back("player" + std::to_string(players.size()), spawn, thin, random.next()));
  return players.back();
}

void Simulator::connect(Player& player) {
  const Identity who = must(world_->sign_in_guest(player.name, "a secret of some length", player.spawn));
  player.handle = handle_of(who.avatar);
  player.connection = edge_->connect(who);
  connected_[*player.connection] = &player;
  player.down.cut();
  player.up.cut();
  player.client.restart();
}

void Simulator::disconnect(Player& player) {
  if (!player.connection) return;
  edge_->disconnect(*player.connection);
  close(*player.connection, "");
}

void Simulator::finish(edge::ClientId client, std::size_t size) {
  connected_.at(client)->down.send(Bytes(room_).first(size), now_);
}

void Simulator::close(edge::ClientId client, std::string_view /*reason*/) {
  connected_.at(client)->connection.reset();
  connected_.erase(client);
}

void Simulator::tick() {
  now_ += Duration(std::chrono::seconds(1)) / world_->settings().motion.ticks_per_second;
  tick_server();
  for (Player& player : players) tick_player(player);
}

void Simulator::ticks(int count) {
  for (int i = 0; i < count; ++i) tick();
}

void Simulator::tick_server() {
  world_->tick(edge_->commands(), frame_);
  for (const EntityState& avatar : frame_.avatars)
    history_[{frame_.tick, avatar.entity}] = protocol::fine_of(avatar.body.feet);
  if (!random.percent(faults.slow_storage_percent)) world_->pump();

  // The store is read at once and the answer held up, which makes it as stale as it can be.
  for (const auto& query : std::exchange(edge_->queries(), {})) {
    chunks_read += query.kind == edge::ArchiveQuery::Kind::listing ? 0 : 1;
    answers_.push_back(server::look_up(*world_, query));
  }
  if (!random.percent(faults.slow_archive_percent)) {
    for (const auto& answer : std::exchange(answers_, {})) edge_->answer(answer);
  }

  if (held_back_) {
    held_back_->absorb(frame_);
  } else {
    held_back_ = frame_;
  }
  if (random.percent(faults.slow_edge_percent)) return;
  edge_->apply(*std::exchange(held_back_, std::nullopt));
  edge_->transmit(*this, now_, SIZE_MAX);
}

void Simulator::tick_player(Player& player) {
  player.down.faults = player.up.faults = faults.link;
  if (player.connection) {
    player.down.deliver(now_, [&](Bytes payload) { EXPECT_TRUE(player.client.receive(payload, now_)); });
    player.client.steer(player.input);
    player.up.send(Bytes(room_).first(player.client.transmit(room_, now_)), now_);
    player.up.deliver(now_, [&](Bytes payload) { edge_->receive(*player.connection, payload); });
  }
  while (auto event = player.client.poll_event()) player.events.push_back(std::move(*event));
}

const protocol::FinePos* Simulator::was_at(EntityId entity, Tick tick) const {
  const auto found = history_.find({tick, entity});
  return found == history_.end() ? nullptr : &found->second;
}

}  // namespace worldhold::simulator
