#include "worldhold/protocol/datagram.hpp"

namespace worldhold::protocol {
namespace {

template <class... Values>
std::uint8_t* save_all(std::uint8_t* out, Values... values) {
  ((save(out, values), out += sizeof values), ...);
  return out;
}

}  // namespace

std::uint8_t* write_own_state(std::uint8_t* out, const OwnState& state) {
  const Body& body = state.body;
  out = save_varint(write_tag(out, Section::state), state.tick);
  out = save_varint(out, std::uint64_t{state.input_sequence} << 2 | body.carried << 1 | body.on_ground);
  for (const std::int64_t along : {body.feet.x, body.feet.y, body.feet.z}) out = save_varint(out, to_zigzag(along));
  return save_all(out, body.velocity.x, body.velocity.y, body.velocity.z);
}

OwnState read_own_state(ByteReader& in) {
  constexpr std::uint64_t position_max = to_zigzag(-(std::int64_t{world_limit} << unit_bits));
  OwnState state;
  state.tick = static_cast<Tick>(in.varint(UINT32_MAX));
  const std::uint64_t sequence_and_flags = in.varint();
  state.input_sequence = static_cast<std::uint32_t>(sequence_and_flags >> 2);
  Body& body = state.body;
  body.on_ground = (sequence_and_flags & 1) != 0;
  body.carried = (sequence_and_flags & 2) != 0;
  for (std::int64_t* along : {&body.feet.x, &body.feet.y, &body.feet.z}) *along = from_zigzag(in.varint(position_max));
  body.velocity = {in.fixed<std::int16_t>(), in.fixed<std::int16_t>(), in.fixed<std::int16_t>()};
  return state;
}

std::uint8_t* write_inputs(std::uint8_t* out, const RecentInputs& inputs) {
  out = save_all(write_tag(out, Section::inputs), inputs.newest_sequence, inputs.count);
  for (const Input& input : std::span(inputs.newest_first).first(inputs.count)) {
    out = save_all(out, input.forward, input.right, input.buttons, input.look.yaw, input.look.pitch);
  }
  return out;
}

RecentInputs read_inputs(ByteReader& in) {
  RecentInputs inputs;
  inputs.newest_sequence = in.fixed<std::uint32_t>();
  inputs.count =
      static_cast<std::uint8_t>(in.varint(std::min<std::uint64_t>(RecentInputs::count_max, inputs.newest_sequence)));
  for (Input& input : std::span(inputs.newest_first).first(inputs.count)) {
    input = {in.fixed<std::int8_t>(),
             in.fixed<std::int8_t>(),
             in.fixed<std::uint8_t>(),
             {in.fixed<std::uint16_t>(), in.fixed<std::int16_t>()}};
  }
  return inputs;
}

}  // namespace worldhold::protocol
