#include "herald.hpp"

namespace worldhold::edge {
namespace {

constexpr std::size_t notices_a_tick_max = 64;
/// Beyond this, asking every client is quicker than searching the land.
constexpr std::uint32_t searched_radius_m_max = 256;
/// A client's pages reach about this far beyond an entity's range.
constexpr std::int32_t page_overhang = 128 * protocol::fine_per_metre;

}  // namespace

void Herald::tell(SessionId to, const protocol::ServerMessage& message) {
  if (Session* session = sessions_.find(to)) session->link.events.push(pool_.make(message));
}

void Herald::apply(const Frame& frame) {
  for (const auto& [viewer, entity] : crowd_.veilings()) {
    const Session* session = sessions_.find(viewer);
    if (session != nullptr && crowd_.holds(viewer) && crowd_.in_range(entity, crowd_.position(viewer), page_overhang)) {
      tell(session->id, protocol::Vanished{entity, frame.tick});
    }
  }
  for (const auto& [id, place] : frame.waiting) {
    const Session* session = sessions_.find(id);
    if (session != nullptr && session->stage == Session::Stage::joining && session->link.events.idle())
      tell(id, protocol::Waiting{place});
  }
  for (const auto& [id, view] : frame.inventories) tell(id, view);
  for (const auto& [id, view] : frame.trades) tell(id, view);
  for (const auto& [id, view] : frame.containers) tell(id, view);
  for (const auto& [id, own] : frame.own_fields) tell(id, protocol::OwnFields{own.entity, own.fields});
  for (const auto& [id, job] : frame.jobs) tell(id, protocol::PathJob{job.job, job.from, job.to});
  for (const Notice& notice : frame.notices) spread(notice);
  // Last, so that a client has all that its request changed by the time that it hears "saved".
  for (const Outcome& outcome : frame.outcomes)
    tell(outcome.session, protocol::Outcome{outcome.request, outcome.refusal, outcome.reason});
}

template <class Visit>
void Herald::for_each_within(VoxelPos at, std::uint32_t radius_m, const Visit& visit) {
  const protocol::FinePos centre = protocol::fine_of(standing_in(at));
  const std::int64_t radius = std::int64_t{radius_m} * protocol::fine_per_metre;
  if (radius_m > searched_radius_m_max) {
    return sessions_.for_each_playing([&](Session& session) {
      if (distance_squared(crowd_.position(session.entity), centre) <= radius * radius) visit(session);
    });
  }
  for (NearIndex* index : {&crowd_.near, &crowd_.passengers}) {
    for (const EntityId entity : index->within(centre, static_cast<std::int32_t>(radius))) {
      if (Session* session = sessions_.find(entity)) visit(*session);
    }
  }
}

void Herald::spread(const Notice& notice) {
  const protocol::MessageRef message =
      pool_.make<protocol::ServerMessage>(protocol::GameEvent{notice.name, notice.data, notice.at});
  const auto deliver = [&](Session& session) {
    if (notice.reliable) {
      session.link.events.push(message);
    } else if (session.notices.size() < notices_a_tick_max) {
      session.notices.push_back(message);
    }
  };
  switch (notice.audience) {
    case Notice::Audience::everyone:
      return sessions_.for_each_playing(deliver);
    case Notice::Audience::radius:
      return for_each_within(notice.at, notice.radius_m, deliver);
    case Notice::Audience::watchers:
      for (const Sector::Watcher watcher : feeds_.watchers_of(sector_of(chunk_of(notice.at))))
        deliver(sessions_[watcher.client]);
      return;
    case Notice::Audience::player:
      if (Session* session = sessions_.find(notice.to)) deliver(*session);
  }
}

}  // namespace worldhold::edge
