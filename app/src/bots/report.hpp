#pragma once

#include <map>
#include <optional>
#include <string>

#include "witness.hpp"

namespace worldhold::app::bots {

/// What a run measured, from when all had joined.
struct Report {
  std::uint32_t connected = 0, dropped = 0, verifying = 0, range_m = 0, longest_queue = 0;
  std::map<std::string, std::uint64_t> drop_reasons, refusals;
  double join_seconds = 0, seconds = 0, tick_seconds = 0;
  std::uint64_t states = 0, datagrams = 0, bytes = 0;
  std::uint64_t edits_saved = 0, trades_saved = 0, unanswered = 0;
  std::uint64_t edits_missing = 0, malformed = 0, corrections = 0;
  Witness::Findings findings;
  /// Why the run ended early, if it did.
  std::optional<Error> failure;

  std::uint64_t mismatches() const { return findings.mismatches + edits_missing + malformed; }
};

void print(const Report& report, bool as_json);

}  // namespace worldhold::app::bots
