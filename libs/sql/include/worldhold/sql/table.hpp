#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "worldhold/sql/connection.hpp"

namespace worldhold::sql {

/// A table whose first column is `id`, an integer of 0 or more.
struct Table {
  std::string_view name;
  std::string_view columns;  // A letter for each: integer, text, blob or json.

  Rows no_rows() const;
};

struct IdRange {
  std::uint64_t first = 0, last = INT64_MAX;
};

/// Visits the rows in order, a bounded page at a time. `after_page` may use the connection.
[[nodiscard]] Result<void> scan_table(Connection& db, const Table& table, IdRange ids, const Visit& visit,
                                      const std::function<Result<void>()>& after_page = {});
/// `to` has none of these rows yet.
[[nodiscard]] Result<void> copy_table(Connection& from, Connection& to, const Table& table, IdRange ids = {});

}  // namespace worldhold::sql
