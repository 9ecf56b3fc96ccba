#pragma once

#include "link.hpp"
#include "mesh_queue.hpp"
#include "notices.hpp"
#include "viewpoint.hpp"
#include "worldhold/client/client.hpp"

namespace worldhold::sdk {

/// A player's whole stay, across connections: it paces the client core's ticks and carries its payloads.
class Session {
 public:
  Session(const wh_transport& transport, bool thin, Instant now);

  /// `handle` is what the transport reports to.
  void update(wh_client* handle, Instant now);
  void receive(Bytes payload, Instant now);
  void steer(const Input& input);

  wh_state state() const { return state_; }
  const std::string& reason() const { return reason_; }
  std::uint32_t queue_place() const { return queue_place_; }
  Look look() const { return input_.look; }
  const Viewpoint& viewpoint() const { return viewpoint_; }
  client::Client& client() { return client_; }
  Link& link() { return link_; }
  Notices& notices() { return notices_; }
  /// Up to date with the world's changes.
  MeshQueue& meshes();

 private:
  void run_ticks(Instant now);
  void pass_on_events();
  void enter(wh_state state, std::string reason);

  client::Client client_;
  Link link_;
  Notices notices_;
  MeshQueue meshes_;
  Viewpoint viewpoint_;
  wh_state state_ = WH_CONNECTING;
  std::string reason_;
  std::uint32_t queue_place_ = 0;
  Input input_;
  bool jump_pending_ = false;
  Instant next_tick_;
};

}  // namespace worldhold::sdk
