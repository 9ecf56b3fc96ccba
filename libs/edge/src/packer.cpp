#include "packer.hpp"

#include <algorithm>

namespace worldhold::edge {
namespace {

using protocol::payload_bytes_max;

/// netcode's prefix, sequence number and tag.
constexpr std::int32_t transport_bytes = 20;
constexpr Tick rebuild_ticks = 8;
/// A client that has been silent for a second gets one state in this many, until it speaks or times out.
constexpr Tick silent_every_ticks = 8;
/// A client acks once a tick, and an ack spans 64 datagrams.
constexpr std::uint32_t backlog_datagrams_max = 24;
/// For all clients together, so that a wave of joins cannot stretch the tick.
constexpr std::uint32_t backlog_datagrams_per_tick = 1024;

}  // namespace

Packer::Packer(const EdgeOptions& options, Crowd& crowd)
    : crowd_(crowd),
      range_(std::min<std::int32_t>(options.welcome.entity_range_m, protocol::near_long_range_m) *
             protocol::fine_per_metre),
      tick_bytes_(static_cast<std::int32_t>(options.bytes_per_second / options.welcome.motion.ticks_per_second) -
                  transport_bytes),
      // On a thin budget the near lane shrinks, or it would leave the pages nothing.
      near_count_(static_cast<std::uint32_t>(std::clamp(tick_bytes_ / 3 / 8, 4, protocol::near_count_max))),
      silence_ticks_(options.welcome.motion.ticks_per_second) {}

void Packer::begin_tick() {
  const std::uint32_t backlogged = std::max(std::exchange(backlogged_, 0), 1U);
  backlog_datagrams_ = std::clamp(backlog_datagrams_per_tick / backlogged, 1U, backlog_datagrams_max);
  backlog_every_ticks_ = (backlogged + backlog_datagrams_per_tick - 1) / backlog_datagrams_per_tick;
}

void Packer::send(Session& session, Transport& transport, Instant now) {
  const Tick tick = crowd_.tick();
  if (tick - session.heard > silence_ticks_ && (tick + session.client) % silent_every_ticks != 0) return;
  session.link.settle(now);
  if (session.stage == Session::Stage::playing) {
    const MutableBytes room = transport.begin(session.client);
    if (room.empty()) return;
    transport.finish(session.client, static_cast<std::size_t>(write_state(session, room.data(), now) - room.data()));
  }
  if (session.link.wants_more()) send_backlog(session, transport, now);
}

std::uint8_t* Packer::write_state(Session& session, std::uint8_t* start, Instant now) {
  const Tick tick = crowd_.tick();
  const AvatarState& avatar = crowd_.avatar(session.entity);
  Link& link = session.link;
  if (session.pages_chosen == 0 || tick - session.pages_chosen >= rebuild_ticks) {
    session.pages.rebuild(crowd_, scratch_, protocol::fine_of(avatar.body.feet), range_);
    // Clients that joined together take turns from now on.
    session.pages_chosen = std::max(tick - (tick + session.client) % rebuild_ticks, 1U);
  }

  // The last page may overdraw the budget, which the next tick makes up for: otherwise a large one might never go.
  session.credit_bytes = std::min(session.credit_bytes, 0) + tick_bytes_;
  const std::uint8_t* end = start + payload_bytes_max;
  const std::uint8_t* enough = start + std::clamp<std::int32_t>(session.credit_bytes, 0, payload_bytes_max);

  std::uint8_t* at = link.acks.write_header(start);
  link.ticks.sent(link.acks.last_sent(), tick);
  at = protocol::write_own_state(at, {tick, avatar.input_sequence, avatar.body});
  at = session.near.write(at, crowd_, session.entity, near_count_, range_, link.ticks.newest());
  if (link.events.wants_to_write() && at < enough)
    at = link.events.write(at, at + (enough - at) / 2, link.acks.last_sent(), now);
  at = protocol::write_tag(at, protocol::Section::pages);
  at = session.pages.write(at, enough, end, crowd_, scratch_, link.ticks);
  session.credit_bytes =
      std::max(session.credit_bytes - static_cast<std::int32_t>(at - start), -std::int32_t{payload_bytes_max});
  return at;
}

void Packer::send_backlog(Session& session, Transport& transport, Instant now) {
  ++backlogged_;
  if ((crowd_.tick() + session.client) % backlog_every_ticks_ != 0) return;
  Link& link = session.link;
  for (std::uint32_t sent = 0; sent < backlog_datagrams_ && link.wants_more(); ++sent) {
    const MutableBytes room = transport.begin(session.client);
    if (room.empty()) return;
    std::uint8_t* at = link.acks.write_header(room.data());
    for (protocol::LaneSender* lane : {&link.events, &link.chunks}) {
      for (const std::uint8_t* before = nullptr; at != before;) {
        before = std::exchange(at, lane->write(at, room.data() + payload_bytes_max, link.acks.last_sent(), now));
      }
    }
    transport.finish(session.client, static_cast<std::size_t>(at - room.data()));
  }
}

}  // namespace worldhold::edge
