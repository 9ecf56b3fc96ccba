#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "worldhold/formats/material_styles.hpp"
#include "worldhold/voxel/census.hpp"
#include "worldhold/voxel/chunk_record.hpp"

namespace worldhold::formats {

struct ImportOptions {
  int quarter_turns = 0;  // 0 to 3, clockwise as seen from above.
  bool skip_damaged = false;
  std::int32_t height_map_voxels = 256;  // How tall a height map's white stands.
  MaterialStyles styles;
  /// Hears how much of the work is done, from 0 to 1. Called from any thread, one at a time.
  std::function<void(double)> progress;
};

/// What a reader met besides voxels.
struct ImportNotes {
  std::map<std::string, std::uint64_t> left_behind;  // Such as "entities", with their count.
  std::uint64_t damaged = 0;                         // Skipped chunks, map blocks and region files.
  std::vector<std::string> damage;                   // The place and cause of the first hundred.
};

struct ImportSummary {
  std::vector<Material> materials;  // What the patches' ids stand for. The first is air.
  Census census;
  std::uint64_t voxels_with_data = 0;
  ImportNotes notes;
  std::optional<VoxelPos> spawn;  // For a world or a height map: open ground on it, if any was seen.
};

/// Hears of each chunk once, from any thread but one at a time. An error ends the import.
using PatchSink = std::function<Result<void>(const ChunkPatch&)>;

class Source;

/// Another tool's file or world folder, which is only ever read. Errors name the file and the cause.
class Import {
 public:
  /// The extension picks the format, in either case. Damage deeper in the file may show only in read().
  [[nodiscard]] static Result<Import> open(const std::filesystem::path& path, ImportOptions options = {});

  /// Such as "MagicaVoxel scene".
  const std::string& format() const;
  /// A build's size once it is turned. Absent for a world or a height map, which has coordinates of its own.
  std::optional<VoxelPos> build_size() const;

  /// Reads on every core. `at` is where the lowest corner goes: that of a schematic's or height map's box, and that
  /// of a scene's or world's non-air voxels. Without a sink it only counts.
  [[nodiscard]] Result<ImportSummary> read(std::optional<VoxelPos> at, const PatchSink& sink) const;

 private:
  Import(std::filesystem::path path, std::shared_ptr<const Source> source, ImportOptions options)
      : path_(std::move(path)), source_(std::move(source)), options_(std::move(options)) {}

  std::filesystem::path path_;
  std::shared_ptr<const Source> source_;
  ImportOptions options_;
};

}  // namespace worldhold::formats
