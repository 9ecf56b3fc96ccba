#pragma once

#include <filesystem>
#include <memory>
#include <span>

#include "worldhold/sql/database.hpp"
#include "worldhold/voxel/coords.hpp"

namespace worldhold::bench {

struct LoggedEdit {
  std::int64_t time_ms;
  std::uint32_t player;
  VoxelPos pos;
  std::uint16_t before, after;
};

/// The usual design: a row for each edit, with an index by place and one by player.
class RowLog {
 public:
  explicit RowLog(std::filesystem::path file);

  void add(std::span<const LoggedEdit> edits);
  /// Builds the indexes, which leaves them denser than adding to them would.
  void finish();
  std::uintmax_t bytes() const { return std::filesystem::file_size(file_); }

  std::size_t find(std::uint32_t player, const VoxelBox& box);
  /// Finds the player's edits, spares those under later work, and logs what is taken back. It changes no voxel.
  std::size_t roll_back(std::uint32_t player);

 private:
  const std::filesystem::path file_;
  std::unique_ptr<sql::Connection> db_;
};

}  // namespace worldhold::bench
