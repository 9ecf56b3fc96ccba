#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <tl/expected.hpp>

#include "worldhold/base/bytes.hpp"

/// A server's side of the framing in RFC 6455. Beast's stream brings its own buffers and asynchronous operations to
/// each connection; with the frames alone, the edge thread needs one system call a message and no allocation.
namespace worldhold::net {

enum class Opcode : std::uint8_t { continuation = 0, text = 1, binary = 2, close = 8, ping = 9, pong = 10 };

struct CloseReason {
  enum Code : std::uint16_t {
    normal = 1000,
    going_away,
    protocol_error,
    unsupported,
    policy = 1008,
    too_big,
    busy = 1013
  };
  Code code;
  std::string_view text;
};

inline constexpr std::size_t frame_header_bytes_max = 14;
inline constexpr std::size_t control_payload_bytes_max = 125;

struct WebSocketFrame {
  Opcode opcode;
  bool final;
  Bytes payload;
};

/// Takes one frame off the front of `input`, and unmasks it in place. Nothing: it has not all arrived.
tl::expected<std::optional<WebSocketFrame>, CloseReason> take_frame(MutableBytes& input, std::size_t payload_bytes_max);

void append_frame(Buffer& out, Opcode opcode, Bytes payload);

Buffer close_payload(const CloseReason& reason);

}  // namespace worldhold::net
