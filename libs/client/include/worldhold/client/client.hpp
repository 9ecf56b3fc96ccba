#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <map>
#include "worldhold/client/belongings.hpp"
#include "worldhold/client/connection.hpp"
#include "worldhold/client/entity_view.hpp"
#include "worldhold/client/events.hpp"
#include "worldhold/client/prediction.hpp"
#include "worldhold/client/server_clock.hpp"
#include "worldhold/client/world_view.hpp"

namespace worldhold::client {

struct ClientOptions {
  /// Asks the server for whole chunks in place of running the generator.
  bool thin = false;
};

/// A whole client but for its transport: payloads and the time go in, payloads, events and a view come out.
/// Each tick, call steer() and then transmit(). One thread at a time.
class Client final : private Connection::Listener {
 public:
  explicit Client(ClientOptions options = {});

  /// Call it before the first payload of each further session. Chunks are kept, and only changed ones fetched again.
  void restart();

  /// False for a payload that is malformed.
  bool receive(Bytes payload, Instant now);
  /// As Connection::transmit.
  std::size_t transmit(MutableBytes out, Instant now);

  /// Moves the player by one tick. Does nothing until the avatar is in the world.
  void steer(const Input& input);
  /// Shows the edit at once, and returns the request number that its event will carry.
  [[nodiscard]] Result<std::uint32_t> edit(VoxelPos pos, MaterialId material);
  /// It shows once the server has made it. Returns the request number that its event will carry, as for an action.
  Result<std::uint32_t> sculpt(const Brush& brush);
  /// Returns the request number that its event will carry. See Belongings::ask.
  [[nodiscard]] Result<std::uint32_t> use_items(ItemAction action);
  /// One of the game's own actions. Returns the request number that its event will carry.
  [[nodiscard]] Result<std::uint32_t> act(std::string name, std::vector<std::string> arguments, Look look, Instant now);
  [[nodiscard]] Result<void> say(std::string_view text);
  /// Asks the server the first time, and is empty until the answer has come.
  std::string_view name_of(EntityId entity);

  std::optional<Event> poll_event();

  const std::optional<protocol::Welcome>& welcome() const { return session_->welcome; }
  /// The predicted body; null until the server has placed it.
  const Body* body() const;
  std::uint32_t corrections() const { return session_->prediction ? session_->prediction->corrections() : 0; }
  Duration round_trip() const { return session_->connection.round_trip(); }
  const EntityView& entities() const { return session_->entities; }
  /// One for each field of its type; not a number for those that this player is not told. Empty for an entity that is
  /// neither visible nor the player's own.
  std::vector<double> fields_of(EntityId entity) const;
  /// The game's world-wide state.
  const std::map<std::string, std::string, std::less<>>& facts() const { return session_->facts; }
  double server_seconds(Instant now) const { return session_->clock.seconds(now, round_trip()); }
  const Belongings& belongings() const { return belongings_; }
  WorldView& world() { return world_; }
  /// How far the server sends edits just now.
  std::int32_t terrain_range_m() const { return session_->terrain_range_m; }
  /// It needs a body.
  Focus focus() const { return Focus::of(*body(), look_, welcome()->motion.ticks_per_second); }
  /// Whether all the land in range is known and up to date, but for what is sealed.
  bool land_complete() const;

 private:
  struct Session {
    Connection connection;
    std::optional<protocol::Welcome> welcome;
    std::optional<Prediction> prediction;
    EntityView entities;
    HashMap<EntityId, std::string> names;
    std::uint32_t names_asked = 0;
    ServerClock clock;
    HashMap<EntityId, Buffer> own_fields;
    std::map<std::string, std::string, std::less<>> facts;
    std::vector<std::uint32_t> acts;  // Unanswered.
    std::int32_t terrain_range_m = 0;
  };

  void on_message(const protocol::ServerMessage& message) override;
  bool on_state(const StateSections& state) override;
  bool on_pages(Tick tick, Bytes pages) override { return session_->entities.apply_pages(tick, pages, now_); }
  void handle(const protocol::Welcome& welcome);
  void handle(const protocol::Goodbye& goodbye);
  void handle(const protocol::Materials& materials);
  void handle(const protocol::Outcome& outcome);
  void handle(const protocol::Chat& chat);
  void handle(const protocol::Name& name);
  void handle(const protocol::AssetsChanged& assets);
  void handle(const protocol::Waiting& waiting) { report(Queued{waiting.place}); }
  void handle(const protocol::Vanished& vanished) { session_->entities.apply(vanished); }
  void handle(const protocol::EntityTypes& types);
  void handle(const protocol::OwnFields& own);
  void handle(const protocol::GameEvent& event);
  void handle(const protocol::Fact& fact);
  void handle(const protocol::PathJob& job);
  void handle(const protocol::TerrainRange& range) { session_->terrain_range_m = range.metres; }
  void handle(const protocol::NodeData& data) { world_.horizon().apply(data); }
  void report(Event event);

  std::unique_ptr<Session> session_;
  WorldView world_;
  Belongings belongings_;
  Ring<Event> events_;
  std::uint32_t last_request_ = 0;
  Instant now_;
  Look look_;
};

}  // namespace worldhold::client
