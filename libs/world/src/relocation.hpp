#pragma once

#include "folder.hpp"
#include "worldhold/cluster/registry.hpp"
#include "worldhold/journal/journal.hpp"

namespace worldhold::world {

/// If the settings name a PostgreSQL database and the journal and the players are still in the folder, moves them
/// there. The caller has locked the world. Whatever step fails or is killed, the next call starts over.
/// `copied` runs once the database has it all, and before the folder gives its own up.
[[nodiscard]] Result<void> follow_database_setting(
    const Folder& folder, const Settings& settings, const OpenOptions& options,
    const std::function<Result<void>()>& copied = [] { return Result<void>(); });

/// Likewise for the chunks and the game's entries, in a world that is to be in a cluster.
[[nodiscard]] Result<void> follow_cluster_setting(const Folder& folder, const Settings& settings,
                                                  const OpenOptions& options);

/// Null for a world that is in no cluster.
[[nodiscard]] Result<std::unique_ptr<cluster::Bus>> connect_bus(const Folder& folder, const Settings& settings,
                                                                const OpenOptions& options);
cluster::Profile profile_of(const Settings& settings, const OpenOptions& options);

/// Where a lone server's journal goes on from these, so that no number in the ledger comes up again, there or in a
/// later cluster.
JournalPosition past_every_journal(std::span<const Journal::Span> spans);

}  // namespace worldhold::world
