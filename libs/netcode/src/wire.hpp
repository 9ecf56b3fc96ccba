#pragma once

#include <array>
#include <cstdint>
#include <tl/expected.hpp>

#include "replay_window.hpp"
#include "worldhold/base/datagram.hpp"
#include "worldhold/netcode/packet.hpp"
#include "worldhold/netcode/token.hpp"

/// The layout of packets.
namespace worldhold::netcode {

template <class T>
using OrDrop = tl::expected<T, Drop>;

using Version = std::array<char, 13>;
inline constexpr Version version{"NETCODE 1.02"};

enum class PacketType : std::uint8_t { request, denied, challenge, response, keep_alive, payload, disconnect };

/// The body of a challenge, which the response repeats: a sequence number, then the sealed challenge token.
using Challenge = std::array<std::uint8_t, 8 + 300>;

struct KeepAlive {
  std::uint32_t slot = 0;
  std::uint32_t clients_max = 0;
};

void write_request(Datagram& datagram, const SealedToken& token);
OrDrop<SealedToken> read_request(const Datagram& datagram);

/// What can be told of an encrypted packet without its key.
struct Header {
  PacketType type;
  std::uint64_t sequence;
  std::size_t size;
};
OrDrop<Header> read_header(const Datagram& datagram);

/// Encrypts one direction of a connection, numbering its packets.
struct Sealer {
  Key key{};
  std::uint64_t sequence = 0;

  /// Where the next packet's body goes.
  MutableBytes room(Datagram& datagram) const;
  /// Makes a packet around the `size` bytes that are in room().
  void seal(Datagram& datagram, std::uint64_t protocol_id, PacketType type, std::size_t size);
  void seal_copy(Datagram& datagram, std::uint64_t protocol_id, PacketType type, Bytes body = {});
};

/// Decrypts one direction of a connection.
struct Opener {
  Key key{};
  ReplayWindow window;

  /// The body, whose size is right for its type.
  OrDrop<MutableBytes> open(Datagram& datagram, std::uint64_t protocol_id, const Header& header);
};

}  // namespace worldhold::netcode
