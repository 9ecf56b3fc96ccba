#include "websocket_frames.hpp"

#include <endian.h>

#include <algorithm>
#include <array>

namespace worldhold::net {
namespace {

constexpr std::uint8_t final_bit = 0x80;
constexpr std::uint8_t masked_bit = 0x80;
constexpr std::uint8_t length_in_16_bits = 126;
constexpr std::uint8_t length_in_64_bits = 127;

}  // namespace

tl::expected<std::optional<WebSocketFrame>, CloseReason> take_frame(MutableBytes& input,
                                                                    std::size_t payload_bytes_max) {
  ByteReader in(input);
  const auto first = in.fixed<std::uint8_t>();
  const auto second = in.fixed<std::uint8_t>();
  std::uint64_t size = second & 0x7f;
  if (size == length_in_16_bits) {
    size = be16toh(in.fixed<std::uint16_t>());
  } else if (size == length_in_64_bits) {
    size = be64toh(in.fixed<std::uint64_t>());
  }
  if (!in.ok()) return std::nullopt;

  // The reserved bits stay in, so that a frame that sets one has no known opcode.
  const auto opcode = static_cast<Opcode>(first & 0x7f);
  const bool final = (first & final_bit) != 0;
  const bool data = opcode <= Opcode::binary;
  const bool control = opcode >= Opcode::close && opcode <= Opcode::pong && final && size <= control_payload_bytes_max;
  if ((second & masked_bit) == 0 || !(data || control)) {
    return tl::unexpected(CloseReason{CloseReason::protocol_error, "a frame is malformed"});
  }
  if (opcode == Opcode::text) return tl::unexpected(CloseReason{CloseReason::unsupported, "messages must be binary"});
  if (data && size > payload_bytes_max)
    return tl::unexpected(CloseReason{CloseReason::too_big, "a message is too long"});

  const auto mask = in.fixed<std::array<std::uint8_t, 4>>();
  if (!in.ok() || in.rest().size() < size) return std::nullopt;
  const MutableBytes payload = input.last(in.rest().size()).first(size);
  for (std::size_t i = 0; i < size; ++i) payload[i] ^= mask[i % 4];
  input = input.last(in.rest().size() - size);
  return WebSocketFrame{opcode, final, payload};
}

void append_frame(Buffer& out, Opcode opcode, Bytes payload) {
  ByteWriter writer(out);
  out.push_back(final_bit | static_cast<std::uint8_t>(opcode));
  if (payload.size() < length_in_16_bits) {
    out.push_back(static_cast<std::uint8_t>(payload.size()));
  } else if (payload.size() <= UINT16_MAX) {
    out.push_back(length_in_16_bits);
    writer.fixed(htobe16(static_cast<std::uint16_t>(payload.size())));
  } else {
    out.push_back(length_in_64_bits);
    writer.fixed(htobe64(payload.size()));
  }
  writer.raw(payload);
}

Buffer close_payload(const CloseReason& reason) {
  const Bytes text = bytes_of(reason.text);
  std::size_t size = std::min(text.size(), control_payload_bytes_max - sizeof reason.code);
  // A browser rejects a reason that ends in the middle of a character.
  while (size > 0 && size < text.size() && (text[size] & 0xc0) == 0x80) --size;
  Buffer payload;
  ByteWriter writer(payload);
  writer.fixed(htobe16(reason.code));
  writer.raw(text.first(size));
  return payload;
}

}  // namespace worldhold::net
