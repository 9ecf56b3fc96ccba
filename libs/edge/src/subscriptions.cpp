#include "subscriptions.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "simd.hpp"

namespace worldhold::edge {
namespace {

using protocol::PageId;

/// A new page counts as this old, so that it comes soon without crowding out the rest.
constexpr Tick new_page_age = 16;
constexpr Tick alignment_max = 16;
constexpr Tick dozing_ticks = 128, rest_ticks_max = 48;
/// Subscriptions whose due ticks are read at once.
constexpr std::size_t due_block = 64;
/// After this many pages that were too large, the datagram counts as full.
constexpr std::size_t misfits_max = 2;

/// Spreads the pages over the ticks.
constexpr Tick offset_of(PageId page) { return page * 0x9e3779b1U >> 28; }

}  // namespace

void Subscriptions::Subscription::take_acks(const TickAcks& acks) {
  const std::uint32_t acked = unacked & acks.up_to(served);
  if (acked == 0) return;
  baseline = served - static_cast<Tick>(std::countr_zero(acked));
  unacked &= ~acked & (acked - 1);
}

void Subscriptions::Subscription::restart(Phase next, Tick tick) {
  phase = next;
  served = tick - new_page_age;
  unacked = baseline = 0;
}

void Subscriptions::Subscription::serve(Tick tick, bool sent) {
  unacked = (tick - served < 32 ? unacked << (tick - served) : 0) | std::uint32_t{sent};
  served = tick;
}

// The longer a page has waited, the fewer the ticks on which it may go. All clients then hold the same few baselines
// of it, and share the same few encodings.
inline std::uint8_t Subscriptions::next_due(const Subscription& subscription, Tick tick) {
  const Tick quarter = std::min((tick - subscription.served) / 4, alignment_max - 1);
  const Tick mask = ((1U << std::bit_width(quarter)) - 1) | (subscription.period - 1);
  return static_cast<std::uint8_t>(tick + mask + 1 - ((tick + offset_of(subscription.page)) & mask));
}

void Subscriptions::rebuild(Crowd& crowd, PageScratch& scratch, const Outlook& outlook) {
  const Tick tick = crowd.tick();
  const auto soonest = [tick](const Subscription& each) {
    return static_cast<std::uint8_t>(tick + (-(tick + offset_of(each.page)) & (each.period - 1U)));
  };
  // After a long pause a due tick's low byte would be misread.
  const bool paused = tick - std::exchange(rebuilt_, tick) > 64;
  due_.resize(subscriptions_.size());
  scratch.interest.begin(crowd.grid);
  for (std::uint32_t i = 0; i < subscriptions_.size(); ++i) {
    Subscription& each = subscriptions_[i];
    scratch.interest.note_held(each.page, i);
    each.phase = each.phase == Phase::wanted ? Phase::unwanted : each.phase;
    if (paused) due_[i] = soonest(each);
  }
  for (const auto [page, weight] : scratch.interest.choose(crowd, outlook)) {
    const std::uint32_t* held = scratch.interest.held_as(page);
    const std::size_t index = held != nullptr ? *held : subscriptions_.size();
    if (held == nullptr) {
      crowd.grid.subscribe(page);
      const auto period = static_cast<std::uint8_t>(protocol::grid_of(crowd.grid[page].state.cell.level).period);
      subscriptions_.push_back({.page = page, .period = period, .phase = Phase::dropped});
      due_.push_back(0);
    }
    Subscription& each = subscriptions_[index];
    if (each.phase != Phase::unwanted) {
      each.restart(Phase::wanted, tick);
      due_[index] = soonest(each);
    }
    each.phase = Phase::wanted;
    each.weight = weight;
  }
  drop_unwanted(crowd.grid, tick);
  due_.resize((due_.size() + due_block - 1) / due_block * due_block);
}

void Subscriptions::drop_unwanted(PageGrid& grid, Tick tick) {
  for (std::size_t i = subscriptions_.size(); i-- > 0;) {
    Subscription& each = subscriptions_[i];
    if (each.phase == Phase::unwanted) {
      // A dead page's last update tells who has left the world, so the client gets that first.
      if (grid[each.page].dead() && each.baseline < grid.changed(each.page)) continue;
      each.restart(Phase::dropping, tick);
    } else if (each.phase == Phase::dropped) {
      grid.unsubscribe(each.page);
      each = subscriptions_.back();
      subscriptions_.pop_back();
      due_[i] = due_.back();
      due_.pop_back();
    }
  }
}

template <class Visit>
void Subscriptions::for_each_due(Tick tick, const Visit& visit) const {
  const std::size_t count = subscriptions_.size();
  const std::uint8_t* due = due_.data();
  for (std::size_t first = 0; first < count; first += due_block) {
    std::uint64_t reached = 0;
    for (std::size_t part = 0; part < due_block; part += sizeof(Uint8x16)) {
      reached |=
          std::uint64_t{top_bits(load_vector<Uint8x16>(due + first + part) - static_cast<std::uint8_t>(tick + 1))}
          << part;
    }
    if (count - first < due_block) reached &= (std::uint64_t{1} << (count - first)) - 1;
    for_each_bit(reached, [&](int lane) { visit(static_cast<std::uint32_t>(first) + lane); });
  }
}

void Subscriptions::rank(const Crowd& crowd, PageScratch& scratch) {
  const Tick tick = crowd.tick();
  Subscription* subscriptions = subscriptions_.data();
  std::uint8_t* due = due_.data();
  scratch.ranking.reset(subscriptions_.size());
  for_each_due(tick, [&](std::uint32_t index) {
    Subscription& each = subscriptions[index];
    if (crowd.grid.changed(each.page) <= each.baseline && each.unacked == 0 && each.phase == Phase::wanted) {
      // What has rested for long is looked at less often.
      const bool dozes = each.period > 2 && tick - crowd.grid.changed(each.page) > dozing_ticks;
      each.served = tick - (dozes ? 2 * alignment_max : 0);
      due[index] = next_due(each, tick);
      each.served = tick;
      return;
    }
    due[index] = next_due(each, tick);
    // Its own tick may have been skipped.
    if (((tick + offset_of(each.page)) & (each.period - 1U)) == 0) {
      scratch.ranking.add(index, tick - each.served, each.weight);
    }
  });
}

std::uint8_t* Subscriptions::write(std::uint8_t* out, const std::uint8_t* enough, const std::uint8_t* end, Crowd& crowd,
                                   PageScratch& scratch, const TickAcks& acks) {
  const Tick tick = crowd.tick();
  const std::uint8_t* start = out;
  std::array<std::uint32_t, misfits_max> misfits;
  std::size_t misfit_count = 0;
  scratch.starved = false;
  while (!scratch.ranking.empty() && out < enough && misfit_count < misfits_max) {
    const std::uint32_t index = scratch.ranking.pop();
    Subscription& each = subscriptions_[index];
    each.take_acks(acks);
    std::array<std::uint8_t, varint_bytes_max> drop;
    Bytes update;
    if (each.phase < Phase::dropping) {
      if (crowd.grid.changed(each.page) > each.baseline) update = crowd.cache.update(each.page, each.baseline);
    } else if (each.baseline == 0) {
      update = {drop.data(), protocol::write_page_head(drop.data(), each.page, protocol::page_dropped)};
    } else {
      each.phase = Phase::dropped;
    }
    if (update.size() > static_cast<std::size_t>(end - out)) {
      scratch.starved |= out == start;
      misfits[misfit_count++] = index;
      continue;
    }
    out = std::copy(update.begin(), update.end(), out);
    scratch.pages_sent += update.empty() ? 0 : 1;
    // It would lose to the others for most of the time that it has just waited, so it is not even ranked until then.
    const Tick rest = each.baseline == 0 ? 0 : std::min((tick - each.served) * 5 / 8, rest_ticks_max);
    each.serve(tick, !update.empty());
    due_[index] = next_due(each, tick + rest - std::min<Tick>(rest, each.period));
  }
  while (misfit_count > 0) scratch.ranking.put_first(misfits[--misfit_count]);
  return out;
}

void Subscriptions::prefetch_schedule() const { edge::prefetch(due_.data(), due_.size()); }

void Subscriptions::prefetch_due(Tick tick) const {
  for_each_due(tick, [this](std::uint32_t index) { __builtin_prefetch(&subscriptions_[index], 1, 3); });
}

void Subscriptions::clear(PageGrid& grid) {
  for (const Subscription& each : subscriptions_) grid.unsubscribe(each.page);
  *this = {};
}

}  // namespace worldhold::edge
