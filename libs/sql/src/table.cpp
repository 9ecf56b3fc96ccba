#include <fmt/format.h>

#include "worldhold/sql/table.hpp"

namespace worldhold::sql {

Rows Table::no_rows() const {
  std::vector<Type> types;
  for (const char letter : columns) types.push_back(static_cast<Type>(std::string_view("itbj").find(letter)));
  return Rows(types);
}

Result<void> scan_table(Connection& db, const Table& table, IdRange ids, const Visit& visit,
                        const std::function<Result<void>()>& after_page) {
  constexpr int page_rows = 2000;
  const std::string query =
      fmt::format("SELECT * FROM {} WHERE id BETWEEN $1 AND $2 ORDER BY id LIMIT {}", table.name, page_rows);
  for (int seen = page_rows; seen == page_rows && ids.first <= ids.last;) {
    seen = 0;
    auto done = db.run(query, {ids.first, ids.last}, [&](const Row& row) {
      ++seen;
      ids.first = row.as<std::uint64_t>(0) + 1;
      visit(row);
    });
    if (done && after_page) done = after_page();
    if (!done) return done;
  }
  return {};
}

Result<void> copy_table(Connection& from, Connection& to, const Table& table, IdRange ids) {
  Rows rows = table.no_rows();
  std::vector<Value> values;
  const auto keep = [&](const Row& row) {
    values.clear();
    for (const Type type : rows.columns()) {
      const auto column = static_cast<int>(values.size());
      values.push_back(type == Type::integer ? Value(row.integer(column)) : Value(row.text(column)));
    }
    rows.add(values);
  };
  return scan_table(from, table, ids, keep, [&] {
    return to.run_bulk(fmt::format("INSERT INTO {} {{rows}}", table.name), rows).map([&] { rows.clear(); });
  });
}

}  // namespace worldhold::sql
