#include "worldhold/protocol/acks.hpp"

namespace worldhold::protocol {
namespace {

std::uint64_t aged(std::uint64_t bits, Sequence by) { return by < AckWindow::span ? bits << by : 0; }

/// Sequences wrap, so "later" means less than half the range ahead.
bool is_later(Sequence sequence, Sequence than) { return static_cast<std::int32_t>(sequence - than) > 0; }

}  // namespace

std::uint64_t AckWindow::merge(const AckWindow& other) {
  if (is_later(other.newest, newest)) {
    bits = aged(bits, other.newest - newest);
    newest = other.newest;
  }
  const std::uint64_t fresh = aged(other.bits, newest - other.newest) & ~bits;
  bits |= fresh;
  return fresh;
}

std::uint8_t* Acks::write_header(std::uint8_t* out) {
  save(out, static_cast<std::uint16_t>(++last_sent_));
  save(out + 2, static_cast<std::uint16_t>(received_.newest));
  // The gaps, which on a good link take one byte.
  return save_varint(out + 4, ~received_.bits);
}

void Acks::skip_header(ByteReader& in) {
  in.raw(4);
  in.varint();
}

std::optional<Acks::Header> Acks::read_header(ByteReader& in) {
  const auto widen = [&in](Sequence near) {
    return near + static_cast<std::int16_t>(in.fixed<std::uint16_t>() - near);
  };
  const Sequence sequence = widen(received_.newest);
  const Sequence acked = widen(confirmed_.newest);
  const std::uint64_t gaps = in.varint();
  if (!in.ok() || is_later(acked, last_sent_)) return std::nullopt;
  const bool too_old = !is_later(sequence + AckWindow::span, received_.newest);
  return Header{sequence, too_old || received_.has(sequence), confirmed_.merge({acked, ~gaps})};
}

}  // namespace worldhold::protocol
