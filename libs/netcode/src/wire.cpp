#include "wire.hpp"

#include <algorithm>
#include <bit>

#include "cipher.hpp"

namespace worldhold::netcode {
namespace {

static_assert(sizeof(SealedToken) == 1064, "a request carries it as it lies in memory");
constexpr std::size_t request_bytes = 1 + sizeof version + sizeof(SealedToken);
static_assert(1 + 8 + payload_bytes_max + cipher::tag_bytes <= datagram_bytes_max);

std::size_t sequence_bytes(std::uint64_t sequence) { return (std::bit_width(sequence | 1) + 7) / 8; }

std::array<std::uint8_t, 22> packet_associated_data(std::uint64_t protocol_id, std::uint8_t prefix) {
  std::array<std::uint8_t, 22> data;
  save(&data[0], version);
  save(&data[sizeof version], protocol_id);
  data.back() = prefix;
  return data;
}

bool fits(PacketType type, std::size_t size) {
  switch (type) {
    case PacketType::payload:
      return size >= 1 && size <= payload_bytes_max;
    case PacketType::keep_alive:
      return size == sizeof(KeepAlive);
    case PacketType::challenge:
    case PacketType::response:
      return size == sizeof(Challenge);
    default:
      return size == 0;
  }
}

}  // namespace

std::string_view name_of(Drop reason) {
  static constexpr std::array<std::string_view, drop_reasons> names{
      "malformed",     "wrong_protocol", "unknown_sender", "forged",    "replayed",
      "token_expired", "token_reused",   "wrong_server",   "redundant", "overloaded"};
  return names[static_cast<std::size_t>(reason)];
}

void write_request(Datagram& datagram, const SealedToken& token) {
  datagram.data[0] = 0;
  save(&datagram.data[1], version);
  save(&datagram.data[1 + sizeof version], token);
  datagram.size = request_bytes;
}

OrDrop<SealedToken> read_request(const Datagram& datagram) {
  if (datagram.size != request_bytes) return tl::unexpected(Drop::malformed);
  if (load<Version>(&datagram.data[1]) != version) return tl::unexpected(Drop::wrong_protocol);
  return load<SealedToken>(&datagram.data[1 + sizeof version]);
}

OrDrop<Header> read_header(const Datagram& datagram) {
  if (datagram.size < 2 + cipher::tag_bytes) return tl::unexpected(Drop::malformed);
  const auto type = static_cast<PacketType>(datagram.data[0] & 15);
  const std::size_t count = datagram.data[0] >> 4;
  if (type == PacketType::request || type > PacketType::disconnect || count < 1 || count > 8 ||
      datagram.size < 1 + count + cipher::tag_bytes) {
    return tl::unexpected(Drop::malformed);
  }
  return Header{type, load<std::uint64_t>(&datagram.data[1]) & (~std::uint64_t{0} >> (64 - 8 * count)), 1 + count};
}

MutableBytes Sealer::room(Datagram& datagram) const {
  return {&datagram.data[1 + sequence_bytes(sequence)], payload_bytes_max};
}

void Sealer::seal(Datagram& datagram, std::uint64_t protocol_id, PacketType type, std::size_t size) {
  ensure(fits(type, size), "a packet's size suits its type");
  const std::size_t count = sequence_bytes(sequence);
  datagram.data[0] = static_cast<std::uint8_t>(count << 4 | static_cast<std::uint8_t>(type));
  for (std::size_t i = 0; i < count; ++i) datagram.data[1 + i] = static_cast<std::uint8_t>(sequence >> (8 * i));
  datagram.size = static_cast<std::uint16_t>(1 + count + size + cipher::tag_bytes);
  cipher::seal(key, sequence++, packet_associated_data(protocol_id, datagram.data[0]),
               datagram.bytes().subspan(1 + count));
}

void Sealer::seal_copy(Datagram& datagram, std::uint64_t protocol_id, PacketType type, Bytes body) {
  std::ranges::copy(body, room(datagram).begin());
  seal(datagram, protocol_id, type, body.size());
}

OrDrop<MutableBytes> Opener::open(Datagram& datagram, std::uint64_t protocol_id, const Header& header) {
  const bool once_only = header.type >= PacketType::keep_alive;
  if (once_only && window.seen(header.sequence)) return tl::unexpected(Drop::replayed);
  const MutableBytes sealed = datagram.bytes().subspan(header.size);
  if (!cipher::open(key, header.sequence, packet_associated_data(protocol_id, datagram.data[0]), sealed)) {
    return tl::unexpected(Drop::forged);
  }
  if (once_only) window.add(header.sequence);
  const MutableBytes body = sealed.first(sealed.size() - cipher::tag_bytes);
  if (!fits(header.type, body.size())) return tl::unexpected(Drop::malformed);
  return body;
}

}  // namespace worldhold::netcode
