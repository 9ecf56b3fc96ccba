#pragma once

#include <string>
#include <vector>

#include "worldhold/journal/journal.hpp"
#include "worldhold/sql/table.hpp"
#include "worldhold/terrain/generator.hpp"

namespace worldhold::world {

/// A row's key starts with one of these. They come in this order, which is the one in which a restore needs them.
enum class Part : char {
  about = 'a',  // One row: About.
  materials = 'b',
  chunks = 'c',         // By Morton key: a chunk's record.
  shared_chunks = 'd',  // Likewise, by its lock.
  entries = 'e',
  files = 'f',    // By the path within the world's folder.
  history = 'h',  // By the table's number and the id: the other columns.
  players = 'p',  // Like the history.
  tails = 't',    // By its last position: a run of a cluster's journal.
};

struct About {
  std::string world_id;
  TerrainSettings terrain;
  std::uint32_t epoch = 0;
  bool on_postgres = false;
  std::vector<Journal::Span> journals;
  std::vector<JournalPosition> checkpoints;  // In a cluster, for each journal from 1 on.
};

inline std::string row_key(Part part, std::string_view name = {}) {
  return static_cast<char>(part) + std::string(name);
}

/// Big-endian, so that keys sort as their ids do.
inline std::string row_key(Part part, std::size_t table, std::uint64_t id) {
  std::string key = row_key(part, std::string(1 + sizeof id, static_cast<char>(table)));
  save(reinterpret_cast<std::uint8_t*>(&key[2]), __builtin_bswap64(id));
  return key;
}

/// The table's number and the id.
inline std::pair<std::size_t, std::uint64_t> split_key(std::string_view key) {
  ByteReader in(bytes_of(key.substr(1)));
  const auto table = in.fixed<std::uint8_t>();
  return {table, __builtin_bswap64(in.fixed<std::uint64_t>())};
}

}  // namespace worldhold::world
