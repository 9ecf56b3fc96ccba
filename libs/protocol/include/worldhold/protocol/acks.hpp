#pragma once

#include <cstdint>
#include <optional>

#include "worldhold/base/bytes.hpp"

namespace worldhold::protocol {

/// A datagram's number, from 1. Only its low 16 bits travel.
using Sequence = std::uint32_t;

/// Which of the last 64 datagrams arrived: bit n stands for `newest - n`.
struct AckWindow {
  static constexpr Sequence span = 64;

  Sequence newest = 0;
  std::uint64_t bits = ~std::uint64_t{0};

  bool has(Sequence sequence) const { return newest - sequence < span && (bits >> (newest - sequence) & 1) != 0; }
  /// Adds what `other` knows, and returns the bits that this made known.
  std::uint64_t merge(const AckWindow& other);
};

/// The header of every datagram, in both directions: its number, and what its sender has received.
class Acks {
 public:
  static constexpr std::size_t header_bytes_max = 4 + varint_bytes_max;

  struct Header {
    Sequence sequence = 0;
    bool repeated = false;          // It came before, or is too old to tell.
    std::uint64_t newly_acked = 0;  // Bits of confirmed().
  };

  /// Starts the next datagram, and returns where its sections go.
  std::uint8_t* write_header(std::uint8_t* out);
  /// Takes in the peer's acks. Nothing if the header is cut short, or acks what was never sent.
  std::optional<Header> read_header(ByteReader& in);
  static void skip_header(ByteReader& in);
  /// The datagram was wholly decoded, so the peer may build on it.
  void accept(Sequence sequence) { received_.merge({sequence, 1}); }

  Sequence last_sent() const { return last_sent_; }
  /// Of our datagrams, those that the peer has accepted.
  const AckWindow& confirmed() const { return confirmed_; }

 private:
  Sequence last_sent_ = 0;
  AckWindow received_;
  AckWindow confirmed_;
};

}  // namespace worldhold::protocol
