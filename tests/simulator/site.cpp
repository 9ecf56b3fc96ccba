#include "site.hpp"
#include "worldhold/server/edge_wiring.hpp"

namespace worldhold::simulator {

Site::Site(std::unique_ptr<World> opened, const Instant& now)
    : world(std::move(opened)),
      now_(now),
      edge_(server::edge_options(world->settings(), 0, world->node()), world->materials_at_opening()) {}

Site::~Site() {
  for (const auto& [client, player] : connected_) player->connection.reset();
}

void Site::connect(Player& player) {
  const Identity who = testing::must(world->sign_in_guest(player.name, "a secret of some length", player.spawn));
  player.handle = handle_of(who.avatar);
  player.site = this;
  player.connection = edge_.connect(who);
  connected_[*player.connection] = &player;
  player.down.cut();
  player.up.cut();
  player.client.restart();
}

void Site::disconnect(Player& player) {
  edge_.disconnect(*player.connection);
  close(*player.connection, "");
}

void Site::disconnect_all() {
  while (!connected_.empty()) disconnect(*connected_.begin()->second);
}

void Site::finish(edge::ClientId client, std::size_t size) {
  connected_.at(client)->down.send(Bytes(room_).first(size), now_);
}

void Site::close(edge::ClientId client, std::string_view /*reason*/) {
  connected_.at(client)->connection.reset();
  connected_.erase(client);
}

void Site::tick(Random& random, const Faults& faults) {
  world->tick(edge_.commands(), frame);
  for (const EntityState& avatar : frame.avatars)
    history[{frame.tick, avatar.entity}] = protocol::fine_of(avatar.body.feet);
  if (!random.percent(faults.slow_storage_percent)) world->pump();

  // The store is read at once and the answer held up, which makes it as stale as it can be.
  for (const auto& query : std::exchange(edge_.queries(), {})) {
    chunks_read += query.kind == edge::ArchiveQuery::Kind::listing ? 0 : 1;
    answers_.push_back(server::look_up(*world, query));
  }
  if (!random.percent(faults.slow_archive_percent)) {
    for (const auto& answer : std::exchange(answers_, {})) edge_.answer(answer);
  }

  if (held_back_) {
    held_back_->absorb(frame);
  } else {
    held_back_ = frame;
  }
  if (random.percent(faults.slow_edge_percent)) return;
  edge_.apply(*std::exchange(held_back_, std::nullopt));
  edge_.transmit(*this, now_, SIZE_MAX);
}

}  // namespace worldhold::simulator
