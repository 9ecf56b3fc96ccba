#include "packer.hpp"

#include <algorithm>
#include "worldhold/protocol/details.hpp"

namespace worldhold::edge {
namespace {

using protocol::Section;

/// netcode's prefix, sequence number and tag.
constexpr std::int32_t transport_bytes = 20;
constexpr Tick rebuild_ticks = 8;
/// A client that has been silent for a second gets one state in this many, until it speaks or times out.
constexpr Tick silent_every_ticks = 8;
/// A client acks once a tick, and an ack spans 64 datagrams.
constexpr std::uint32_t backlog_datagrams_max = 24;
constexpr std::uint8_t state_datagrams_max = 8;
/// For less, a further datagram is not worth its headers.
constexpr std::int32_t worthwhile_bytes = 128;
constexpr std::int32_t mid_pages_max = 24;
/// About what a state takes before its first other entity.
constexpr std::int32_t state_head_bytes = transport_bytes + 25;

/// On a thin budget the near lane shrinks, or it would leave the pages nothing.
std::int32_t near_count_for(std::int32_t budget) { return std::clamp(budget / 3 / 8, 4, protocol::near_count_max); }
/// For all clients together, so that a wave of joins cannot stretch the tick.
constexpr std::uint32_t backlog_datagrams_per_tick = 1024;

}  // namespace

Packer::Packer(const EdgeOptions& options, Crowd& crowd, protocol::MessagePool& pool)
    : crowd_(crowd),
      pool_(pool),
      range_(std::min<std::int32_t>(options.welcome.entity_range_m, protocol::near_long_range_m) *
             protocol::fine_per_metre),
      payload_bytes_(options.welcome.payload_bytes),
      visible_max_(options.welcome.visible_max),
      ticks_per_second_(options.welcome.motion.ticks_per_second),
      full_tick_bytes_(static_cast<std::int32_t>(options.bytes_per_second / ticks_per_second_)),
      tick_bytes_(full_tick_bytes_) {}

void Packer::shed(int level) {
  tick_bytes_ = std::max(full_tick_bytes_ * 2 / (2 + level), std::min(full_tick_bytes_, 400));
}

void Packer::begin_tick() {
  const std::uint32_t backlogged = std::max(std::exchange(backlogged_, 0), 1U);
  backlog_datagrams_ = std::clamp(backlog_datagrams_per_tick / backlogged, 1U, backlog_datagrams_max);
  backlog_every_ticks_ = (backlogged + backlog_datagrams_per_tick - 1) / backlog_datagrams_per_tick;
}

void Packer::send(Session& session, Transport& transport, Instant now) {
  const Tick tick = crowd_.tick();
  if (tick - session.heard > ticks_per_second_ && (tick + session.client) % silent_every_ticks != 0) return;
  Link& link = session.link;
  link.settle(now);
  std::int32_t spent = 0;
  if (session.stage == Session::Stage::playing) {
    link.pace.update(tick, link.ticks.lag(tick), ticks_per_second_, full_tick_bytes_);
    spent = send_state(session, transport, now);
  }
  link.lane_credit_bytes = std::min(link.lane_credit_bytes, worthwhile_bytes) +
                           std::max(link.pace.bytes_per_tick() - spent, link.pace.bytes_per_tick() / 8);
  if (link.wants_more()) send_backlog(session, transport, now);
}

std::int32_t Packer::budget_of(const Link& link) const {
  const std::int32_t pace = link.pace.bytes_per_tick();
  return std::min(tick_bytes_, link.pace.limited() && link.wants_more() ? pace - pace / 3 : pace);
}

void Packer::choose_pages(Session& session, std::int32_t budget) {
  const Tick tick = crowd_.tick();
  if (session.pages_chosen != 0 && tick - session.pages_chosen < rebuild_ticks) return;
  // With more than its link can go round in some seconds, all of a client's pages would turn into keyframes.
  const std::int32_t page_bytes = std::max(budget - state_head_bytes - 8 * near_count_for(budget), 16);
  const auto affordable = static_cast<std::uint32_t>(page_bytes) * std::max<Tick>(ticks_per_second_, 20) * 3 / 4;
  session.pages.rebuild(crowd_, scratch_,
                        {.viewer = session.entity,
                         .at = crowd_.position(session.entity),
                         .mid_pages_max = static_cast<std::size_t>(std::clamp(budget / 48, 2, mid_pages_max)),
                         .entities_max = std::min(affordable, visible_max_)});
  // A client forgets a neighbour that rests and that none of its pages holds.
  if (scratch_.interest.fell_short() && tick / rebuild_ticks % 8 == 0) session.near.forget();
  // Clients that joined together take turns from now on.
  session.pages_chosen = std::max(tick - (tick + session.client) % rebuild_ticks, 1U);
}

std::int32_t Packer::send_state(Session& session, Transport& transport, Instant now) {
  Link& link = session.link;
  const std::int32_t budget = budget_of(link);
  // The last page may overdraw the budget, which the next tick makes up for: otherwise a large one might never go.
  std::int32_t credit = std::min(session.credit_bytes, 0) + budget;
  echo_.clear();
  const protocol::Sequence first = link.acks.last_sent() + 1;
  std::int32_t spent = 0, lane_bytes = 0;
  std::uint8_t datagrams = 0;
  for (bool more = true; more;) {
    std::uint8_t* start = transport.begin(session.client).data();
    if (start == nullptr) break;
    spent += transport_bytes;
    const Room room{start, start + std::clamp(credit - spent, 0, payload_bytes_), start + payload_bytes_};
    std::uint8_t* at = link.acks.write_header(start);
    if (datagrams++ == 0) {
      at = write_own_and_near(session, at, budget);
      if (!echo_.empty()) credit -= static_cast<std::int32_t>(at - start) + transport_bytes;
      const std::uint8_t* before = at;
      // On a thin link a backlog has its own share, and must not take the pages' as well.
      const bool is_bulk = link.pace.limited() && link.events.backlog_bytes() > worthwhile_bytes;
      if (link.events.wants_to_write() && at < room.enough && !is_bulk)
        at = link.events.write(at, at + (room.enough - at) / 2, first, now);
      lane_bytes = static_cast<std::int32_t>(at - before);
      choose_pages(session, budget);
      session.pages.rank(crowd_, scratch_);
    }
    at = write_rest(session, at, room, datagrams == 1);
    transport.finish(session.client, static_cast<std::size_t>(at - start));
    spent += static_cast<std::int32_t>(at - start);

    const bool is_stuck = datagrams == 1 && (scratch_.starved || !session.notices.empty());
    const bool has_budget =
        budget > payload_bytes_ + worthwhile_bytes && (!scratch_.ranking.empty() || !session.notices.empty());
    more = (is_stuck || has_budget) && credit - spent >= worthwhile_bytes && datagrams < state_datagrams_max;
  }
  if (datagrams > 0) link.ticks.sent(first, datagrams, static_cast<std::size_t>(spent - lane_bytes), crowd_.tick());
  session.credit_bytes = std::max(credit - spent, -payload_bytes_);
  if (std::uint8_t* start = echo_.empty() ? nullptr : transport.begin(session.client).data()) {
    transport.finish(session.client, static_cast<std::size_t>(
                                         std::copy(echo_.begin(), echo_.end(), link.acks.write_header(start)) - start));
  }
  return spent;
}

std::uint8_t* Packer::write_own_and_near(Session& session, std::uint8_t* at, std::int32_t budget) {
  const EntityState& own = crowd_.state(session.entity);
  std::uint8_t* start = at;
  const std::uint8_t* near = at = protocol::write_own_state(at, {crowd_.tick(), own.input_sequence, own.body});
  const auto details_room = static_cast<std::size_t>(std::min(budget / 4, payload_bytes_ / 5));
  at = session.near.write(at, crowd_, near_scratch_,
                          {.viewer = session.entity,
                           .count = static_cast<std::uint32_t>(near_count_for(budget)),
                           .range = range_,
                           .details_room = std::max(details_room, protocol::listed_bytes(details_bytes_max)),
                           .acked = session.link.ticks.heard()});
  // With every other near lane sent twice, neighbours are two ticks old only after three losses in a row.
  if (session.link.pace.is_lossy() && crowd_.tick() % 2 == 0 && at - near > 1) echo_.assign(start, at);
  for (const EntityId entity : near_scratch_.gone) {
    session.link.events.push(pool_.make<protocol::ServerMessage>(protocol::Vanished{entity, crowd_.tick()}));
  }
  return at;
}

std::uint8_t* Packer::write_rest(Session& session, std::uint8_t* at, const Room& room, bool is_first) {
  constexpr std::ptrdiff_t pages_head_bytes = 6;
  auto notice = session.notices.begin();
  for (; notice != session.notices.end() && at < room.enough &&
         std::ssize(notice->bytes()) + pages_head_bytes < room.end - at;
       ++notice) {
    at = std::copy(notice->bytes().begin(), notice->bytes().end(), protocol::write_tag(at, Section::notice));
  }
  session.notices.erase(session.notices.begin(), notice);
  at = is_first ? protocol::write_tag(at, Section::pages)
                : save_varint(protocol::write_tag(at, Section::more_pages), crowd_.tick());
  return session.pages.write(at, room.enough, room.end, crowd_, scratch_, session.link.ticks);
}

void Packer::send_backlog(Session& session, Transport& transport, Instant now) {
  ++backlogged_;
  if ((crowd_.tick() + session.client) % backlog_every_ticks_ != 0) return;
  Link& link = session.link;
  for (std::uint32_t sent = 0;
       sent < backlog_datagrams_ && link.wants_more() && link.lane_credit_bytes >= worthwhile_bytes; ++sent) {
    std::uint8_t* start = transport.begin(session.client).data();
    if (start == nullptr) return;
    // On a thin link a full datagram would hold up several states. A lost segment cannot be cut, though.
    const bool repeats = link.events.has_losses() || link.chunks.has_losses();
    const std::uint8_t* end = start + (repeats ? payload_bytes_ : std::min(link.lane_credit_bytes, payload_bytes_));
    std::uint8_t* at = link.acks.write_header(start);
    for (protocol::LaneSender* lane : {&link.events, &link.chunks}) {
      for (const std::uint8_t* before = nullptr; at != before;)
        before = std::exchange(at, lane->write(at, end, link.acks.last_sent(), now));
    }
    transport.finish(session.client, static_cast<std::size_t>(at - start));
    link.lane_credit_bytes -= static_cast<std::int32_t>(at - start) + transport_bytes;
  }
}

}  // namespace worldhold::edge
