#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "worldhold/base/bytes.hpp"
#include "worldhold/base/time.hpp"
#include "worldhold/motion/body.hpp"

// A datagram is a header (acks.hpp) and then sections, each led by its tag.
namespace worldhold::protocol {

/// The largest payload of netcode 1.02.
inline constexpr std::size_t payload_bytes_max = 1200;
/// What netcode adds to one at most, and the least that a world may choose: a datagram of 576 bytes.
inline constexpr std::size_t sealing_bytes_max = 25, payload_bytes_min = 576 - sealing_bytes_max;

enum class Section : std::uint8_t {
  inputs = 1,  // From the client.
  events,      // A segment of the event lane or, from the client, of the request lane.
  chunks,      // A segment of the chunk lane.
  state,       // OwnState, then the near lane.
  pages,       // To the end of the datagram; only after `state`.
  more_pages,  // A tick, and then pages to the end, in a further datagram of that tick.
  notice,      // One message that is not sent again if it is lost.
};

inline std::uint8_t* write_tag(std::uint8_t* out, Section section) {
  *out = static_cast<std::uint8_t>(section);
  return out + 1;
}

/// The client's own avatar, exactly, so that it can replay its later inputs from there.
struct OwnState {
  Tick tick = 0;
  std::uint32_t input_sequence = 0;
  Body body;
  bool operator==(const OwnState&) const = default;
};

std::uint8_t* write_own_state(std::uint8_t* out, const OwnState& state);
OwnState read_own_state(ByteReader& in);

/// The client's latest inputs. Each goes out several times, since one that came late would be of no use.
struct RecentInputs {
  static constexpr std::size_t count_max = 6;

  std::uint32_t newest_sequence = 0;
  std::uint8_t count = 0;
  std::array<Input, count_max> newest_first{};
};

std::uint8_t* write_inputs(std::uint8_t* out, const RecentInputs& inputs);
RecentInputs read_inputs(ByteReader& in);

}  // namespace worldhold::protocol
