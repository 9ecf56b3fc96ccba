#include "report.hpp"

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

namespace worldhold::app::bots {
namespace {

using Json = nlohmann::ordered_json;

/// Null when there was nothing to measure.
Json quotient(double top, double bottom, double places = 100) {
  return bottom > 0 ? Json(std::round(top / bottom * places) / places) : Json();
}

std::size_t percentile(const std::vector<std::uint64_t>& counts, double share) {
  double wanted = share * static_cast<double>(std::accumulate(counts.begin(), counts.end(), std::uint64_t{0}));
  std::size_t value = 0;
  while (value + 1 < counts.size() && (wanted -= static_cast<double>(counts[value])) > 0) ++value;
  return value;
}

Json by_distance(const Report& report) {
  Json rows = Json::array();
  for (std::size_t i = 0; i < report.findings.bands.size(); ++i) {
    const Witness::Band& band = report.findings.bands[i];
    if (band.sightings == 0) continue;
    rows.push_back(
        {{"from_m", Witness::band_starts_m[i]},
         {"to_m", i + 1 < Witness::band_starts_m.size() ? Json(Witness::band_starts_m[i + 1]) : Json(report.range_m)},
         {"updates_per_second", quotient(band.updates, band.watched_ticks * report.tick_seconds)},
         {"mean_age_ms", quotient(band.age_ticks * report.tick_seconds * 1000, band.sightings, 1)}});
  }
  return rows;
}

Json json_of(const Report& report) {
  const Witness::Findings& found = report.findings;
  const double client_seconds = report.connected * report.seconds;
  const auto per_client_second = [&](std::uint64_t total) {
    return client_seconds > 0 ? quotient(total, client_seconds) : Json(0);
  };
  return {{"connected", report.connected},
          {"dropped", report.dropped},
          {"verifying", report.verifying},
          {"join_seconds", quotient(report.join_seconds, 1)},
          {"longest_queue", report.longest_queue},
          {"seconds", quotient(report.seconds, 1)},
          {"ticks_per_second", per_client_second(report.states)},
          {"datagrams_per_client_per_second", per_client_second(report.datagrams)},
          {"bytes_per_client_per_second", per_client_second(report.bytes)},
          {"near_age_p99_ticks", percentile(found.near_ages, 0.99)},
          {"seen_fraction", found.in_range == 0 ? Json(1.0) : quotient(found.seen, found.in_range, 1e6)},
          {"positions_compared", found.compared},
          {"mismatches", report.mismatches()},
          {"edits_missing", report.edits_missing},
          {"corrections", report.corrections},
          {"edits_saved", report.edits_saved},
          {"trades_saved", report.trades_saved},
          {"unanswered", report.unanswered},
          {"refusals", report.refusals},
          {"drop_reasons", report.drop_reasons},
          {"by_distance", by_distance(report)}};
}

}  // namespace

void print(const Report& report, bool as_json) {
  const auto text = [](const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); };
  Json json = json_of(report);
  if (as_json) return fmt::print("{}\n", text(json));
  const Json bands = std::move(json["by_distance"]);
  json.erase("by_distance");
  for (const auto& [name, value] : json.items()) {
    if (!value.empty()) fmt::print("{:<32} {}\n", name, text(value));
  }
  for (const Json& band : bands) {
    fmt::print("{:<32} {} updates a second, {} ms old\n",
               fmt::format("{} to {} m", text(band["from_m"]), text(band["to_m"])), text(band["updates_per_second"]),
               text(band["mean_age_ms"]));
  }
}

}  // namespace worldhold::app::bots
