#include "metrics.hpp"

#include <prometheus/histogram.h>
#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include <boost/pfr.hpp>
#include <deque>
#include <mutex>
#include <nlohmann/json.hpp>

namespace worldhold::server {
namespace {

using prometheus::ClientMetric;
using prometheus::MetricType;

const prometheus::Histogram::BucketBoundaries tick_buckets{0.0005, 0.001, 0.002, 0.005, 0.01, 0.02,
                                                           0.035,  0.05,  0.1,   0.25,  1};

double seconds_in(Duration duration) { return std::chrono::duration<double>(duration).count(); }

std::uint64_t journal_lag(const WorldStatus& world) {
  return world.committed - std::min(world.committed, world.stored);
}

ClientMetric valued(std::uint64_t value, std::vector<ClientMetric::Label> labels = {}) {
  ClientMetric metric;
  metric.label = std::move(labels);
  metric.counter.value = metric.gauge.value = static_cast<double>(value);
  return metric;
}

template <class Counts>
void add_to(Counts& sum, const Counts& more) {
  boost::pfr::for_each_field(sum, [&](auto& field, auto index) { field += boost::pfr::get<index>(more); });
}

std::vector<ClientMetric> by_transport(std::uint64_t udp, std::uint64_t websocket) {
  return {valued(udp, {{"transport", "udp"}}), valued(websocket, {{"transport", "websocket"}})};
}

}  // namespace

struct Metrics::State {
  mutable std::mutex mutex;  // Guards the rest.
  prometheus::Histogram tick_seconds{tick_buckets};
  prometheus::Histogram edge_seconds{tick_buckets};
  Instant ticked = std::chrono::steady_clock::now();
  std::vector<Instant> edges_ticked{ticked};
  std::uint64_t frames_skipped = 0;
  std::vector<EdgeReport> edges;

  struct Point {
    double tick_ms, edge_ms;  // The longest.
    std::uint64_t bytes_sent, journal_lag, players;
  };
  Point next{};
  std::deque<Point> points;
  std::uint64_t bytes_sampled = 0;

  EdgeReport total() const {
    EdgeReport sum;
    for (const auto& [counts, traffic, shedding] : edges) {
      add_to(sum.counts, counts);
      add_to(sum.traffic.udp, traffic.udp);
      sum.traffic.websocket_bytes_received += traffic.websocket_bytes_received;
      sum.traffic.websocket_bytes_sent += traffic.websocket_bytes_sent;
      for (std::size_t reason = 0; reason < traffic.drops.size(); ++reason)
        sum.traffic.drops[reason] += traffic.drops[reason];
      sum.shedding = std::max(sum.shedding, shedding);
    }
    return sum;
  }
};

Metrics::Metrics() : state_(std::make_unique<State>()) {}
Metrics::~Metrics() = default;

void Metrics::record_tick(Instant start, Instant end) {
  const std::lock_guard lock(state_->mutex);
  state_->tick_seconds.Observe(seconds_in(end - start));
  state_->next.tick_ms = std::max(state_->next.tick_ms, 1000 * seconds_in(end - start));
  state_->ticked = end;
}

void Metrics::record_edge_tick(std::size_t edge, Instant start, Instant end, std::size_t frames,
                               const EdgeReport& report) {
  const std::lock_guard lock(state_->mutex);
  state_->edge_seconds.Observe(seconds_in(end - start));
  state_->next.edge_ms = std::max(state_->next.edge_ms, 1000 * seconds_in(end - start));
  state_->edges.resize(std::max(state_->edges.size(), edge + 1));
  state_->edges_ticked.resize(state_->edges.size(), end);
  state_->edges_ticked[edge] = end;
  state_->frames_skipped += frames - 1;
  state_->edges[edge] = report;
}

void Metrics::sample(const WorldStatus& world) {
  constexpr std::size_t points_max = 600;
  const std::lock_guard lock(state_->mutex);
  const Traffic traffic = state_->total().traffic;
  const std::uint64_t bytes = traffic.udp.bytes_sent + traffic.websocket_bytes_sent;
  const State::Point times = std::exchange(state_->next, {});
  state_->points.push_back({times.tick_ms, times.edge_ms, bytes - std::exchange(state_->bytes_sampled, bytes),
                            journal_lag(world), world.avatars});
  if (state_->points.size() > points_max) state_->points.pop_front();
}

std::string Metrics::charts() const {
  std::unique_lock lock(state_->mutex);
  const std::deque<State::Point> points = state_->points;
  lock.unlock();
  auto list = nlohmann::json::array();
  for (const State::Point& point : points) {
    list.push_back({{"tick_ms", point.tick_ms},
                    {"edge_ms", point.edge_ms},
                    {"bytes_sent", point.bytes_sent},
                    {"journal_lag", point.journal_lag},
                    {"players", point.players}});
  }
  return list.dump();
}

Duration Metrics::stalled_for(Instant now) const {
  const std::lock_guard lock(state_->mutex);
  return now - std::min(state_->ticked, *std::min_element(state_->edges_ticked.begin(), state_->edges_ticked.end()));
}

std::string Metrics::render(const WorldStatus& world, const GameCosts& costs) const {
  std::vector<prometheus::MetricFamily> families;
  const auto add = [&](MetricType type, const char* name, const char* help, std::vector<ClientMetric> metrics) {
    families.push_back({std::string("worldhold_") + name, help, type, std::move(metrics)});
  };
  const auto gauge = [&](const char* name, const char* help, std::uint64_t value) {
    add(MetricType::Gauge, name, help, {valued(value)});
  };
  const auto counter = [&](const char* name, const char* help, std::uint64_t value) {
    add(MetricType::Counter, name, help, {valued(value)});
  };

  gauge("players", "Avatars in the world.", world.avatars);
  gauge("queued_players", "Players who wait for room.", world.queued);
  gauge("entities", "The game's entities, without the avatars.", world.entities);
  counter("hand_overs_total", "Entities that have come from other servers.", world.hand_overs.all);
  counter("late_hand_overs_total", "Those that were more than two ticks on their way.", world.hand_overs.late);
  gauge("locks", "Objects that only this server of its cluster may change.", world.locks);
  counter("paths_searched_total", "Paths that the server has searched.", world.paths.searched);
  counter("paths_trusted_total", "Paths that were taken from clients unchecked.", world.paths.taken_on_trust);
  counter("path_liars_total", "Accounts that were caught with a false path.", world.paths.liars);
  std::vector<ClientMetric> runs, failures, seconds;
  for (const HandlerCost& cost : costs.handlers) {
    runs.push_back(valued(cost.runs, {{"handler", cost.name}}));
    failures.push_back(valued(cost.failures, {{"handler", cost.name}}));
    seconds.push_back(runs.back());
    seconds.back().counter.value = cost.seconds;
  }
  add(MetricType::Counter, "handler_runs_total", "Runs of the game's handlers since it was loaded.", std::move(runs));
  add(MetricType::Counter, "handler_failures_total", "Those that failed.", std::move(failures));
  add(MetricType::Counter, "handler_seconds_total", "Their time.", std::move(seconds));
  gauge("resident_chunks", "Chunks that the simulation holds in memory.", world.resident_chunks);
  gauge("read_only", "1 while changes are refused because they cannot be saved.", world.refusing != Refusal::none);
  gauge("journal_lag_records", "Committed records that the chunk store has yet to take.", journal_lag(world));
  gauge("last_backup_timestamp_seconds", "Of the newest backup on the schedule, or 0.", world.last_backup_ms / 1000);
  counter("requests_saved_total", "Players' changes that were committed.", world.requests_saved);
  counter("requests_refused_total", "Players' changes that were refused.", world.requests_refused);
  {
    const std::lock_guard lock(state_->mutex);
    const auto [edge, traffic, shedding] = state_->total();
    gauge("shedding_level", "From 0 to 3: how much distant detail the busiest edge gives up.", shedding);
    add(MetricType::Histogram, "tick_seconds", "Time to simulate a tick.", {state_->tick_seconds.Collect()});
    add(MetricType::Histogram, "edge_tick_seconds", "Time to send a tick to every client.",
        {state_->edge_seconds.Collect()});
    counter("edge_ticks_skipped_total", "Ticks that were not sent because the edge was behind.",
            state_->frames_skipped);
    gauge("connections", "Connected clients.", edge.clients);
    counter("sessions_dismissed_total", "Sessions that the server ended.", edge.dismissed);
    counter("pages_sent_total", "Page updates sent.", edge.pages_sent);
    counter("pages_encoded_total", "Page updates encoded; each serves many clients.", edge.pages_encoded);
    counter("datagrams_sent_total", "UDP datagrams sent.", traffic.udp.datagrams_sent);
    counter("datagrams_received_total", "UDP datagrams received.", traffic.udp.datagrams_received);
    add(MetricType::Counter, "sent_bytes_total", "Bytes sent to clients.",
        by_transport(traffic.udp.bytes_sent, traffic.websocket_bytes_sent));
    add(MetricType::Counter, "received_bytes_total", "Bytes received from clients.",
        by_transport(traffic.udp.bytes_received, traffic.websocket_bytes_received));
    std::vector<ClientMetric> drops{valued(edge.malformed, {{"reason", "malformed_payload"}})};
    for (std::size_t reason = 0; reason < traffic.drops.size(); ++reason) {
      drops.push_back(
          valued(traffic.drops[reason], {{"reason", std::string(name_of(static_cast<netcode::Drop>(reason)))}}));
    }
    add(MetricType::Counter, "packets_dropped_total", "Packets that were ignored.", std::move(drops));
  }
  return prometheus::TextSerializer().Serialize(families);
}

}  // namespace worldhold::server
