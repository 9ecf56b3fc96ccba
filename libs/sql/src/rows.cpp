#include "worldhold/sql/connection.hpp"

namespace worldhold::sql {

void Rows::add(std::span<const Value> row) {
  ensure(row.size() == columns_.size(), "a row has a value for each column");
  for (const Value& value : row) {
    if (value.type == Type::integer) {
      cells_.push_back({value.integer, 0});
    } else {
      cells_.push_back({static_cast<std::int64_t>(arena_.size()), value.bytes.size()});
      arena_ += value.bytes;
    }
  }
}

Value Rows::at(std::size_t row, std::size_t column) const {
  const Cell& cell = cells_[row * columns_.size() + column];
  if (columns_[column] == Type::integer) return cell.integer_or_offset;
  Value value = std::string_view(arena_.data() + cell.integer_or_offset, cell.size);
  value.type = columns_[column];
  return value;
}

void Rows::clear() {
  cells_.clear();
  arena_.clear();
}

void BulkWriter::add(std::initializer_list<Value> row) {
  // Small enough to stay in the processor's cache, and large enough that a round trip costs nothing beside it.
  constexpr std::size_t statement_bytes = 512 << 10;
  rows_.add(row);
  if (rows_.bytes() >= statement_bytes) (void)finish();
}

Result<void> BulkWriter::finish() {
  if (result_) result_ = connection_.run_bulk(statement_, rows_);
  rows_.clear();
  return result_;
}

}  // namespace worldhold::sql
