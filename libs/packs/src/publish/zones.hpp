#pragma once

#include "scan.hpp"

namespace worldhold::packs {

struct ZonePlan {
  std::string name;
  std::vector<std::uint32_t> neighbours;
  /// Indexes into the names, ascending.
  std::vector<std::uint32_t> members;
};

/// Reads a zones file, and matches its patterns against the sorted `names`. The zones come in the file's order.
[[nodiscard]] Result<std::vector<ZonePlan>> read_zones(const fs::path& file, const std::vector<std::string>& names,
                                                       const Warn& warn);

/// Every index below `count` once: each zone's members together, then those of no zone.
std::vector<std::uint32_t> order_by_zone(const std::vector<ZonePlan>& zones, std::size_t count);

}  // namespace worldhold::packs
