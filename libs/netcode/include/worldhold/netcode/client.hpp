#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "worldhold/base/datagram.hpp"
#include "worldhold/base/time.hpp"
#include "worldhold/netcode/packet.hpp"
#include "worldhold/netcode/token.hpp"

namespace worldhold::netcode {

enum class ClientState : std::uint8_t {
  requesting,
  responding,
  connected,
  // The rest are final: another try needs a new token and a new Client.
  disconnected,
  denied,
  token_expired,
  request_timed_out,
  response_timed_out,
  timed_out,
};

/// Words for the user, such as "the server is full".
std::string_view describe(ClientState state);

/// The client's side of one connection. One thread at a time; `now` never decreases. Whatever is to be sent is
/// appended to `out`.
class Client {
 public:
  /// The first update() sends the request.
  Client(const Token& token, Instant now);
  Client(Client&&) noexcept;
  Client& operator=(Client&&) noexcept;
  ~Client();

  /// Decrypts in place, and returns the payload inside the datagram; empty when it held none.
  Bytes receive(Datagram& datagram, Instant now);

  /// Drives the handshake, keep-alives and timeouts. Call it after receiving, and at least every 100 ms.
  void update(Instant now, DatagramBatch& out);

  /// As the Server's. Only when connected.
  MutableBytes begin_payload(DatagramBatch& out);
  void finish_payload(std::size_t size, Instant now, DatagramBatch& out);

  /// Tells the server, if connected.
  void disconnect(DatagramBatch& out);

  ClientState state() const;
  bool ended() const { return state() > ClientState::connected; }
  /// The one of the token's servers that is being tried, or that took us.
  const Address& server() const;
  const DropCounts& drops() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace worldhold::netcode
