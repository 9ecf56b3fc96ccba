#pragma once

#include <optional>
#include <string>
#include <vector>

#include "link.hpp"
#include "near_lane.hpp"
#include "subscriptions.hpp"
#include "worldhold/edge/edge.hpp"

namespace worldhold::edge {

struct Sector;

/// The sectors whose edits one client hears of.
struct Watches {
  std::optional<VoxelPos> centre;  // Where the client was when they were chosen.
  std::int32_t range_cut_m = 0;    // Off the full range, for its link or for load.
  std::vector<Sector*> owed;       // Of all, those whose listing it has yet to be sent.
  std::vector<Sector*> all;
};

/// All that the edge keeps for one client.
struct Session {
  enum class Stage : std::uint8_t { vacant, joining, playing, leaving };

  Stage stage = Stage::vacant;
  ClientId client = 0;
  SessionId id{};
  EntityId entity{};             // While playing.
  std::uint32_t last_input = 0;  // The newest that went to the simulation.
  Tick heard = 0;                // When its last payload came.
  Tick pages_chosen = 0;
  std::int32_t credit_bytes = 0;
  std::uint32_t requests_this_tick = 0;
  std::uint32_t chunks_loading = 0;
  std::vector<protocol::MessageRef> notices;  // They go with this tick, or not at all.

  Link link;
  NearLane near;
  Subscriptions pages;
  Watches watches;

  // While leaving.
  Tick close_at = 0;
  std::string reason;
};

/// The sessions by client, and by the id that the simulation knows them under.
class Sessions {
 public:
  /// These keep the ids apart from those of the world's other edges.
  Sessions(NodeId node, std::uint8_t edge) : node_(node), serial_(edge) {}

  Session& add() {
    if (vacant_.empty()) {
      vacant_.push_back(static_cast<ClientId>(all_.size()));
      all_.emplace_back();
    }
    Session& session = all_[vacant_.back()];
    session.client = vacant_.back();
    // The serial wraps after a million joins, and skips 0.
    serial_ = serial_ >= 0xfffff00 ? 256 + serial_ % 256 : serial_ + 256;
    session.id = session_at(node_, session.client, serial_);
    session.stage = Session::Stage::joining;
    vacant_.pop_back();
    return session;
  }
  void remove(Session& session) {
    vacant_.push_back(session.client);
    session = {};
  }

  /// The session starts to play.
  void seat(Session& session, EntityId entity) {
    session.stage = Session::Stage::playing;
    session.entity = entity;
    if (value_of(entity) >= by_entity_.size()) by_entity_.resize(value_of(entity) + 1);
    by_entity_[value_of(entity)] = session.client;
  }

  /// A reference lasts until the next add().
  Session& operator[](ClientId client) { return all_[client]; }
  /// Null if it has gone, or is on its way out.
  Session* find(SessionId id) {
    const ClientId client = client_of(id);
    const bool here = client < all_.size() && all_[client].id == id && all_[client].stage != Session::Stage::leaving;
    return here ? &all_[client] : nullptr;
  }
  /// Null unless one of this edge's clients plays it.
  Session* find(EntityId entity) {
    Session* session = value_of(entity) < by_entity_.size() ? &all_[by_entity_[value_of(entity)]] : nullptr;
    return session != nullptr && session->stage == Session::Stage::playing && session->entity == entity ? session
                                                                                                        : nullptr;
  }

  template <class Visit>
  void for_each_playing(Visit&& visit) {
    for (Session& session : all_) {
      if (session.stage == Session::Stage::playing) visit(session);
    }
  }

  std::size_t count() const { return all_.size() - vacant_.size(); }
  /// Every client is below this.
  ClientId limit() const { return static_cast<ClientId>(all_.size()); }

 private:
  std::vector<Session> all_;
  std::vector<ClientId> vacant_;
  std::vector<ClientId> by_entity_;
  NodeId node_;
  std::uint32_t serial_;
};

}  // namespace worldhold::edge
