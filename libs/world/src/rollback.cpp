#include <fmt/format.h>
#include <algorithm>

#include "loot.hpp"
#include "overlays.hpp"
#include "rollback.hpp"
#include "rollback_claims.hpp"
#include "rollback_steps.hpp"
#include "worldhold/base/fields.hpp"
#include "worldhold/history/undo.hpp"
#include "worldhold/voxel/morton.hpp"
#include "worldhold/world/times.hpp"

namespace worldhold::world {
namespace {

using history::Event;
using history::Filter;

// What is planned at once.
constexpr std::size_t group_chunks_max = 1024, group_events_max = 200'000;

/// Where a filter's events are.
struct Survey {
  struct Place {
    ChunkPos chunk;
    std::size_t events = 0;
  };
  std::vector<Place> places;  // In Morton order.
  std::uint64_t changes = 0;
  std::optional<VoxelBox> box;
  std::int64_t first_ms = INT64_MAX, last_ms = 0;
};

Result<Survey> survey_history(const history::History& history, const Filter& filter) {
  Survey survey;
  HashMap<ChunkPos, std::size_t> counts;
  std::optional<ChunkPos> last;
  std::size_t* in_last = nullptr;
  const auto count = [&](const Event& event) {
    const VoxelBox bounds = filter.box ? overlap_of(*filter.box, event.bounds()) : event.bounds();
    if (std::exchange(last, event.chunk) != event.chunk) in_last = &counts[event.chunk];
    *in_last += 1 + event.detail.size() / 64;
    ++survey.changes;
    survey.box = survey.box.value_or(bounds).with(bounds.min).with(bounds.max);
    survey.first_ms = std::min(survey.first_ms, event.time_ms);
    survey.last_ms = std::max(survey.last_ms, event.time_ms);
  };
  return history.scan(filter, count).map([&] {
    for (const auto& [chunk, events] : counts) survey.places.push_back({chunk, events});
    std::sort(survey.places.begin(), survey.places.end(),
              [](const auto& a, const auto& b) { return morton::key_of(a.chunk) < morton::key_of(b.chunk); });
    return std::move(survey);
  });
}

/// Turns a survey into reversals, a group of chunks at a time.
class Planning {
 public:
  using Use = std::function<Result<void>(Reversal&)>;

  Planning(const Services& world, const Filter& filter)
      : world_(world), overlays_(world.generator), planner_(filter, [this](ChunkPos pos, Bytes overlay) {
          return overlays_.visible(pos, overlay.empty() ? std::nullopt : std::optional(ChunkRecord{.voxels = overlay}));
        }) {}

  Result<void> run(const Survey& survey, const Use& use) {
    for (auto next = survey.places.begin(); next != survey.places.end();) {
      std::vector<ChunkPos> chunks;
      for (std::size_t events = 0;
           next != survey.places.end() && chunks.size() < group_chunks_max && events < group_events_max; ++next) {
        chunks.push_back(next->chunk);
        events += next->events;
      }
      if (auto done = plan_group(chunks, survey.first_ms, use); !done) return done;
    }
    for (Reversal& reversal : claims_to_restore(planner_.claim_changes())) {
      if (auto done = use(reversal); !done) return done;
    }
    return {};
  }

  std::uint64_t spared() const { return planner_.spared(); }

 private:
  Result<std::vector<Event>> gather(std::span<const ChunkPos> chunks, std::int64_t since_ms) {
    auto events = world_.databases.history->in_chunks(chunks, since_ms);
    const auto is_replacement = [](const Event& event) { return event.kind == Event::Kind::chunk; };
    overlays_now_.clear();
    if (!events || std::none_of(events->begin(), events->end(), is_replacement)) return events;
    const auto keep = [&](Bytes bytes) {
      const Bytes voxels = parse_stored(bytes).value_or(std::nullopt).value_or(ChunkRecord()).voxels;
      overlays_now_[chunks[overlays_now_.size()]].assign(voxels.begin(), voxels.end());
      return true;
    };
    // An edit that the chunk has and the history lacks would pass for part of the import.
    return world_.storage.chunks().read(chunks, keep).and_then([&] { return catch_up_history(world_); }).and_then([&] {
      return world_.databases.history->in_chunks(chunks, since_ms);
    });
  }

  Result<void> plan_group(std::span<const ChunkPos> chunks, std::int64_t since_ms, const Use& use) {
    const auto events = gather(chunks, since_ms);
    if (!events) return fail(events.error());
    std::vector<Reversal> reversals;
    for (auto first = events->begin(), end = first; first != events->end(); first = end) {
      end = std::find_if(first, events->end(), [&](const Event& event) { return event.chunk != first->chunk; });
      reversals.clear();
      auto done = planner_.plan({first, end}, overlays_now_[first->chunk], reversals);
      for (auto each = reversals.begin(); done && each != reversals.end(); ++each) done = use(*each);
      if (!done) return done;
    }
    return {};
  }

  const Services& world_;
  Overlays overlays_;
  history::UndoPlanner planner_;
  HashMap<ChunkPos, Buffer> overlays_now_;
};

/// With number 0, a preview.
Result<Json> carry_out_rollback(const Services& world, const Filter& filter, const Survey& survey,
                                std::uint64_t number) {
  Planning planning(world, filter);
  RollbackSteps steps(world, number);
  Loot loot;
  auto done = planning.run(survey, [&](Reversal& reversal) {
    for (const Repayment& repayment : reversal.items) loot.add_due(repayment);
    if (number != 0) return steps.add(std::move(reversal));
    if (reversal.found != as_generated && reversal.found != reversal.wanted) steps.total.restored += reversal.more + 1;
    return Result<void>();
  });
  if (number != 0)
    done = done.and_then([&] { return steps.finish(); }).and_then([&] {
      return world.databases.history->end_rollback(number);
    });
  if (!done && number != 0)
    return fail(fmt::format("rollback {} is only partly done, and is finished when the world is next opened", number),
                done.error());
  for (const Reversal& reversal : steps.total.unpaid) {
    for (const Repayment& repayment : reversal.items) loot.add_unpaid(repayment);
  }
  return done.and_then([&] { return loot.empty() ? Result<void>() : catch_up_players(world); })
      .and_then([&] { return number == 0 ? loot.estimate_unpaid(world) : Result<void>(); })
      .and_then([&] { return loot.describe(world, survey.first_ms); })
      .map([&](const Json& items) {
        return Json{{"rollback", number == 0 ? Json() : Json(number)},
                    {"changes", survey.changes},
                    {"voxels", steps.total.restored},
                    {"spared", steps.total.spared + planning.spared()},
                    {"box", survey.box ? Json(to_string(*survey.box)) : Json()},
                    {"items", items}};
      });
}

/// Two at once could each take the same loot.
Result<void> one_rollback_at_a_time(const Services& world, const std::function<Result<void>()>& work) {
  const std::lock_guard lock(world.rollbacks);
  return with_locks(world, {lock_named("rollback")}, std::nullopt, work);
}

Result<void> finish_unfinished(const Services& world) {
  const auto entries = world.databases.history->rollbacks();
  if (!entries) return fail(entries.error());
  for (const history::RollbackEntry& entry : *entries) {
    if (entry.finished) continue;
    world.environment.log(fmt::format("finishing rollback {}, which was cut short", entry.number));
    const auto finished =
        catch_up_history(world).and_then([&] { return filter_of(entry); }).and_then([&](const Filter& filter) {
          return survey_history(*world.databases.history, filter).and_then([&](const Survey& survey) {
            return carry_out_rollback(world, filter, survey, entry.number);
          });
        });
    if (!finished) return fail(finished.error());
  }
  return {};
}

}  // namespace

Result<void> catch_up_history(const Services& world) {
  // An import's events come from the projection of chunks, which it waits for itself.
  return world.storage.commit().and_then([&] { return world.storage.write_history(); }).and_then([&] {
    return catch_up_cluster(world);
  });
}

Result<Filter> filter_of(const history::RollbackEntry& entry) {
  const auto filter = from_bytes<Filter>(entry.filter);
  if (filter) return *filter;
  return fail(Errc::corrupt, fmt::format("the entry of rollback {} is damaged", entry.number));
}

Result<Json> roll_back(const Services& world, Filter filter, bool apply) {
  const history::History& history = *world.databases.history;
  Result<Json> report;
  const auto work = [&]() -> Result<void> {
    const auto extent = catch_up_history(world).and_then([&] { return history.extent(); });
    if (!extent) return fail(extent.error());
    if (filter.since_ms != 0 && filter.since_ms <= extent->horizon_ms) {
      return fail(
          Errc::invalid_argument,
          fmt::format("the history reaches back only to {}: see the settings history_days and history_megabytes",
                      format_instant(extent->horizon_ms + 1)));
    }
    const auto survey = survey_history(history, filter);
    if (!survey) return fail(survey.error());
    filter.until_ms = std::min(filter.until_ms, survey->last_ms);
    const Result<std::uint64_t> number =
        apply && survey->changes > 0 ? history.begin_rollback(now_ms(world), to_bytes(filter)) : 0;
    report = number.and_then([&](std::uint64_t begun) { return carry_out_rollback(world, filter, *survey, begun); });
    return {};
  };
  const Result<void> done = apply ? one_rollback_at_a_time(world, work) : work();
  return done ? report : fail(done.error());
}

Result<void> finish_rollbacks(const Services& world) {
  const auto entries = world.databases.history->rollbacks();
  if (entries && std::all_of(entries->begin(), entries->end(), std::mem_fn(&history::RollbackEntry::finished)))
    return {};
  return one_rollback_at_a_time(world, [&] { return finish_unfinished(world); });
}

}  // namespace worldhold::world
