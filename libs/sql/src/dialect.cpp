#include <fmt/core.h>

#include "engines.hpp"

namespace worldhold::sql {
namespace {

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
}

std::string list_of(std::span<const Type> columns, std::string_view pattern) {
  constexpr std::string_view type_names[] = {"int8", "text", "bytea", "json"};
  std::string list;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    list += (i == 0 ? "" : ", ") + fmt::format(fmt::runtime(pattern), i + 1, type_names[static_cast<int>(columns[i])]);
  }
  return list;
}

struct Word {
  std::string_view ours, sqlite, postgres;
};

constexpr Word dialect_words[] = {
    {"{id}", "INTEGER PRIMARY KEY", "BIGINT PRIMARY KEY"},
    {"{key}", "TEXT", "TEXT COLLATE \"C\""},
    {"{blob}", "BLOB", "BYTEA COMPRESSION lz4"},
    {"{json}", "TEXT", "JSON COMPRESSION lz4"},
    {"{often_updated}", "", "WITH (fillfactor = 45)"},
    {"{share}", "", "FOR KEY SHARE"},
    {"{exclude}", "", "FOR NO KEY UPDATE"},
    {"{lock}", "", "FOR UPDATE"},
    {"{lock_free}", "", "FOR UPDATE SKIP LOCKED"},
    {"$", "?", "$"},
    {"@", "?", "r.c"},
};

}  // namespace

std::string translate(std::string_view statement, Engine engine, std::span<const Type> bulk_columns) {
  std::string text(statement);
  if (engine == Engine::sqlite) {
    const std::string row = list_of(bulk_columns, "${0}");
    replace_all(text, "{rows}", text.starts_with("INSERT") ? "VALUES (" + row + ")" : "SELECT " + row);
    replace_all(text, "{from}", "");
  } else {
    // Side by side in a select list the arrays are read in step, where in FROM each would first be copied out.
    const std::string rows = "SELECT " + list_of(bulk_columns, "unnest(${0}::{1}[]) AS c{0}");
    replace_all(text, "{rows}", rows);
    replace_all(text, "{from}", "FROM (" + rows + ") AS r");
  }
  for (const Word& word : dialect_words) {
    replace_all(text, word.ours, engine == Engine::sqlite ? word.sqlite : word.postgres);
  }
  return text;
}

}  // namespace worldhold::sql
