#pragma once

#include "pack_set.hpp"
#include "worldhold/packs/publish.hpp"

namespace worldhold::packs {

/// The assets of one version, in the order of their names.
struct Catalogue {
  std::vector<assets::Entry> entries;
  /// For each, the stamp of its file when it was read, or 0 where that cannot be relied on.
  std::vector<std::uint64_t> stamps;
};

/// Stores the file of each entry, in about the order given, and completes the entry and its stamp. An entry that comes
/// with a stamp stands as it is if its file still has that stamp.
[[nodiscard]] Result<void> ingest(const PublishOptions& options, const std::vector<std::uint32_t>& order,
                                  Catalogue& catalogue, PackSet& packs);

}  // namespace worldhold::packs
