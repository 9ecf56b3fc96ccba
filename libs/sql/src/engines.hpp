#pragma once

#include <atomic>
#include <filesystem>
#include <memory>

#include "worldhold/sql/database.hpp"

namespace worldhold::sql {

[[nodiscard]] Result<std::unique_ptr<Connection>> connect_sqlite(const std::filesystem::path& file);
/// `first_host` keeps which of the URL's hosts has answered last.
[[nodiscard]] Result<std::unique_ptr<Connection>> connect_postgres(const std::string& url,
                                                                   std::atomic<std::size_t>& first_host);
/// "HOST:PORT/DATABASE", or what is wrong with the URL.
[[nodiscard]] Result<std::string> describe_postgres(const std::string& url);

/// Commits if `work` succeeds, and rolls back if not.
[[nodiscard]] Result<void> transact(Connection& connection, std::string_view begin, const Work& work);

/// Turns our dialect into the engine's. `bulk_columns` is empty unless it is a bulk statement.
std::string translate(std::string_view statement, Engine engine, std::span<const Type> bulk_columns = {});

}  // namespace worldhold::sql
