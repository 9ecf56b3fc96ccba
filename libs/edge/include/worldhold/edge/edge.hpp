#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "worldhold/edge/archive.hpp"
#include "worldhold/model/cluster.hpp"
#include "worldhold/model/commands.hpp"
#include "worldhold/model/frame.hpp"

namespace worldhold::edge {

/// Dense from 0, so that it can index arrays. It is used again once the client has gone.
using ClientId = std::uint32_t;

struct EdgeOptions {
  /// Its entity is filled in for each client.
  protocol::Welcome welcome;
  /// What state may cost a client, with the transport's own bytes. Chunks come on top, as fast as the link takes them.
  std::uint32_t bytes_per_second = 24'000;
  /// Each of a world's edges has its own.
  std::uint8_t number = 0;
  NodeId node{};
};

/// Where the edge's payloads go. None of these may call back into the edge.
class Transport {
 public:
  /// Room for protocol::payload_bytes_max, to be followed by finish(); empty if the client's link is backed up.
  virtual MutableBytes begin(ClientId client) = 0;
  virtual void finish(ClientId client, std::size_t size) = 0;
  /// The edge has ended the session, and the id is free.
  virtual void close(ClientId client, std::string_view reason) = 0;

 protected:
  ~Transport() = default;
};

/// Whether a client's transport can lose payloads.
enum class Delivery : std::uint8_t { lossy, reliable };

/// Since the edge was made, but for `clients`.
struct EdgeCounts {
  std::uint64_t clients = 0;
  std::uint64_t malformed = 0;  // Payloads that were dropped.
  std::uint64_t dismissed = 0;  // Sessions that the server ended.
  std::uint64_t pages_sent = 0;
  std::uint64_t pages_encoded = 0;
};

/// Decides who sees what, and what goes into each payload. Touches no socket, clock or disk. One thread at a time.
class Edge {
 public:
  Edge(const EdgeOptions& options, const MaterialTable& materials);
  ~Edge();

  ClientId connect(Identity who, Delivery delivery = Delivery::lossy);
  void receive(ClientId client, Bytes payload);
  /// The transport has lost the client.
  void disconnect(ClientId client);

  /// What clients have asked for. The owner takes it away.
  Commands& commands();
  /// What the edge needs from the chunk store. The owner takes it away.
  std::vector<ArchiveQuery>& queries();
  void answer(const ArchiveAnswer& answer);

  /// Takes every frame, in order, and keeps no reference to it. After the last that is waiting, call transmit().
  void apply(const Frame& frame);
  /// Sends the last frame's state to up to `count` more clients, so that the owner can read its sockets in between.
  /// False once all have been served.
  bool transmit(Transport& transport, Instant now, std::size_t count);

  /// Tells every client, now and as they join.
  void announce(const protocol::AssetsChanged& assets);

  /// Sends distant entities less often, and edits less far, the more so the higher the level. 0 is full detail.
  void shed(int level);
  EdgeCounts counts() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace worldhold::edge
