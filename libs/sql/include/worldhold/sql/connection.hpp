#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "worldhold/base/bytes.hpp"
#include "worldhold/base/error.hpp"

// One dialect for SQLite and PostgreSQL. Values travel only as parameters, and no column is ever NULL.
//
//   $1, $2...          parameters
//   {id} {blob} {json} column types: an integer primary key, bytes, JSON text
//   {key}              a column type: text that sorts by its bytes
//   {often_updated}    after CREATE TABLE (...): leaves room for new versions of rows
//   {share} {exclude} {lock}  after a SELECT, row locks: each waits for {lock}, and {exclude} for its like too
//   {lock_free}        like {lock}, but it leaves out the rows that it would wait for
//
// and in a bulk statement, which takes a whole Rows:
//
//   {rows}             the rows, as in `INSERT INTO t (a, b) {rows}` or `WHERE a IN ({rows})`
//   @1, @2... {from}   one row's columns, as in `UPDATE t SET b = @2 {from} WHERE a = @1`
namespace worldhold::sql {

enum class Engine : std::uint8_t { sqlite, postgres };
enum class Type : std::uint8_t { integer, text, blob, json };

/// A parameter. It points to its text or bytes, and does not own them.
struct Value {
  template <class Number, std::enable_if_t<std::is_integral_v<Number> || std::is_enum_v<Number>, int> = 0>
  Value(Number number) : integer(static_cast<std::int64_t>(number)) {}
  Value(std::string_view text) : type(Type::text), bytes(text) {}
  Value(const std::string& text) : Value(std::string_view(text)) {}
  Value(const char* text) : Value(std::string_view(text)) {}
  Value(Bytes blob) : type(Type::blob), bytes(text_of(blob)) {}
  Value(const Buffer& blob) : Value(Bytes(blob)) {}

  Type type = Type::integer;
  std::int64_t integer = 0;
  std::string_view bytes;
};

/// The input of a bulk statement. It owns copies of its values.
class Rows {
 public:
  explicit Rows(std::vector<Type> columns) : columns_(std::move(columns)) {}

  void add(std::span<const Value> row);
  void add(std::initializer_list<Value> row) { add(std::span(row.begin(), row.size())); }
  Value at(std::size_t row, std::size_t column) const;
  const std::vector<Type>& columns() const { return columns_; }
  std::size_t size() const { return cells_.size() / columns_.size(); }
  bool empty() const { return cells_.empty(); }
  std::size_t bytes() const { return cells_.size() * sizeof(Cell) + arena_.size(); }
  void clear();

 private:
  struct Cell {
    std::int64_t integer_or_offset;
    std::size_t size;
  };
  std::vector<Type> columns_;
  std::vector<Cell> cells_;
  std::string arena_;
};

/// One row of a result, valid during the visit.
class Row {
 public:
  virtual std::int64_t integer(int column) const = 0;
  virtual std::string_view text(int column) const = 0;
  Bytes blob(int column) const { return bytes_of(text(column)); }
  template <class Number>
  Number as(int column) const {
    return static_cast<Number>(integer(column));
  }

 protected:
  ~Row() = default;
};

/// It may not use the connection that calls it.
using Visit = std::function<void(const Row&)>;

/// One thread at a time. Statements are prepared once and kept. A broken unique constraint is Errc::conflict.
class Connection {
 public:
  virtual ~Connection() = default;
  virtual Engine engine() const = 0;
  /// False once the other end has gone.
  virtual bool usable() = 0;

  [[nodiscard]] virtual Result<void> run(std::string_view statement, std::initializer_list<Value> parameters = {},
                                         const Visit& visit = {}) = 0;
  /// One round trip on PostgreSQL, and one execution a row on SQLite, in one transaction. No rows: nothing runs.
  [[nodiscard]] virtual Result<void> run_bulk(std::string_view statement, const Rows& rows,
                                              const Visit& visit = {}) = 0;
  /// Several statements, without parameters or results.
  [[nodiscard]] virtual Result<void> script(std::string_view statements) = 0;
};

/// Feeds any number of rows to a bulk statement, in bounded memory.
class BulkWriter {
 public:
  /// `statement` outlives it.
  BulkWriter(Connection& connection, Rows no_rows, std::string_view statement)
      : connection_(connection), rows_(std::move(no_rows)), statement_(statement) {}

  void add(std::initializer_list<Value> row);
  /// Sends the rest, and reports the first error.
  [[nodiscard]] Result<void> finish();

 private:
  Connection& connection_;
  Rows rows_;
  std::string_view statement_;
  Result<void> result_;
};

}  // namespace worldhold::sql
