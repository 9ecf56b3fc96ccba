#pragma once

#include <chrono>

#include "wire.hpp"
#include "worldhold/base/time.hpp"

namespace worldhold::netcode {

/// Between repeats of a handshake's packets, and between keep-alives.
inline constexpr Duration resend_interval = std::chrono::milliseconds{100};

/// Either end of a connection.
struct Link {
  Address peer;
  std::int32_t timeout_seconds = 0;
  Instant last_sent;
  Instant last_received;
  Sealer sealer;
  Opener opener;

  bool timed_out(Instant now) const {
    return timeout_seconds >= 0 && now - last_received > std::chrono::seconds{timeout_seconds};
  }
  bool owes_packet(Instant now) const { return now - last_sent >= resend_interval; }

  void send_keep_alive(std::uint64_t protocol_id, KeepAlive body, DatagramBatch& out) {
    Datagram& datagram = out.add(peer);
    save(sealer.room(datagram).data(), body);
    sealer.seal(datagram, protocol_id, PacketType::keep_alive, sizeof body);
  }

  void send_disconnect(std::uint64_t protocol_id, DatagramBatch& out) {
    constexpr int copies = 4;
    for (int i = 0; i < copies; ++i) sealer.seal(out.add(peer), protocol_id, PacketType::disconnect, 0);
  }

  MutableBytes begin_payload(DatagramBatch& out) const { return sealer.room(out.add(peer)); }

  void finish_payload(std::uint64_t protocol_id, std::size_t size, Instant now, DatagramBatch& out) {
    if (size == 0) return out.pop_back();
    sealer.seal(out.back(), protocol_id, PacketType::payload, size);
    last_sent = now;
  }
};

}  // namespace worldhold::netcode
