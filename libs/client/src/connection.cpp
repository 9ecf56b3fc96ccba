#include "worldhold/client/connection.hpp"

#include <algorithm>

namespace worldhold::client {

using protocol::Section;

std::optional<protocol::OwnState> peek_own_state(Bytes payload) {
  ByteReader in(payload);
  protocol::Acks::skip_header(in);
  if (in.fixed<Section>() != Section::state) return std::nullopt;
  const protocol::OwnState own = protocol::read_own_state(in);
  return in.ok() ? std::optional(own) : std::nullopt;
}

bool Connection::receive(Bytes payload, Instant now, Listener& listener) {
  ByteReader in(payload);
  const auto header = acks_.read_header(in);
  if (!header) return false;
  time_acks(*header, now);
  if (header->repeated) return true;

  std::optional<StateSections> state;
  bool decoded = true;
  while (!in.rest().empty()) {
    const auto section = in.fixed<Section>();
    if (section == Section::events) {
      events_.read(in);
    } else if (section == Section::chunks) {
      chunks_.read(in);
    } else if (section == Section::state) {
      state = {protocol::read_own_state(in), protocol::NearSection(in)};
    } else if (section == Section::pages && state) {
      state->pages = in.raw(in.rest().size());
    } else if (section == Section::more_pages) {
      const auto tick = static_cast<Tick>(in.varint(UINT32_MAX));
      decoded = listener.on_pages(tick, in.raw(in.rest().size()));
    } else if (section == Section::notice) {
      if (!deliver(in.sized(), listener)) return false;
    } else {
      in.reject();
    }
  }
  if (!in.ok() || !deliver(events_, listener) || !deliver(chunks_, listener)) return false;
  if (state) input_applied_ = std::max(input_applied_, state->own.input_sequence);
  if (decoded && (!state || listener.on_state(*state))) acks_.accept(header->sequence);
  return true;
}

bool Connection::deliver(Bytes bytes, Listener& listener) {
  const auto message = protocol::decode_server_message(bytes);
  if (!message) return false;
  if (const auto* welcome = std::get_if<protocol::Welcome>(&*message)) {
    payload_bytes_ =
        std::clamp<std::size_t>(welcome->payload_bytes, protocol::payload_bytes_min, protocol::payload_bytes_max);
    requests_.limit_payload(payload_bytes_);
  }
  listener.on_message(*message);
  return true;
}

bool Connection::deliver(protocol::LaneReceiver& lane, Listener& listener) {
  while (const auto bytes = lane.next()) {
    if (!deliver(*bytes, listener)) return false;
  }
  return !lane.broken();
}

void Connection::time_acks(const protocol::Acks::Header& header, Instant now) {
  const protocol::Sequence newest = acks_.confirmed().newest;
  if ((header.newly_acked & 1) == 0 || acks_.last_sent() - newest >= sent_at_.size()) return;
  const Duration sample = now - sent_at_[newest % sent_at_.size()];
  round_trip_ = round_trip_ == Duration{} ? sample : round_trip_ + (sample - round_trip_) / 8;
}

std::uint32_t Connection::steer(const Input& input) {
  std::copy_backward(inputs_.newest_first.begin(), inputs_.newest_first.end() - 1, inputs_.newest_first.end());
  inputs_.newest_first[0] = input;
  return ++inputs_.newest_sequence;
}

std::size_t Connection::transmit(MutableBytes out, Instant now) {
  ensure(out.size() >= protocol::payload_bytes_max, "there is room for a payload");
  std::uint8_t* at = acks_.write_header(out.data());
  sent_at_[acks_.last_sent() % sent_at_.size()] = now;
  if (inputs_.newest_sequence > input_applied_) {
    inputs_.count = static_cast<std::uint8_t>(
        std::min<std::size_t>(inputs_.newest_sequence - input_applied_, inputs_.newest_first.size()));
    at = protocol::write_inputs(at, inputs_);
  }
  requests_.settle(acks_.confirmed(), now);
  at = requests_.write(at, out.data() + payload_bytes_, acks_.last_sent(), now);
  return static_cast<std::size_t>(at - out.data());
}

}  // namespace worldhold::client
