#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include "canvas.hpp"
#include "names.hpp"
#include "unpacker.hpp"
#include "worldhold/formats/import.hpp"

namespace worldhold::formats {

/// What one thread reads with.
struct Workbench {
  explicit Workbench(NameList& list) : names(list) {}

  Canvas canvas;
  NameCache names;
  std::array<Unpacker, 2> unpackers;
  Buffer packed;
  std::vector<Section> sections;
  ImportNotes notes;
};

/// Where a source holds anything, on our axes but before any turn or move.
struct Outline {
  std::string format;
  /// Later parts lie on top of earlier ones.
  std::vector<VoxelBox> parts;
  /// The box whose lowest corner a user places. Absent for a world, where only reading it tells.
  std::optional<VoxelBox> frame;
  bool is_land = false;     // It has coordinates of its own, and can be spawned on.
  bool in_columns = false;  // It is read a whole column at a time, whatever the heights of its parts.
  std::optional<VoxelPos> spawn;
  ImportNotes notes;
};

/// An opened file of some format. Many threads paint from it at once.
class Source {
 public:
  virtual ~Source() = default;

  /// Paints what the canvas's window sees of one part.
  [[nodiscard]] virtual Result<void> paint(std::size_t part, Workbench& bench) const = 0;

  /// A piece could not be read: notes it if it may be skipped, and otherwise gives the error to stop with.
  [[nodiscard]] Result<void> note_damage(ImportNotes& notes, const std::string& piece, const Error& cause) const;

  bool skips_damage = false;
  Outline outline;
  mutable NameList names;
};

using Opened = Result<std::unique_ptr<Source>>;

[[nodiscard]] Opened open_vox(const Buffer& file);
[[nodiscard]] Opened open_sponge(Buffer file);
[[nodiscard]] Opened open_litematic(Buffer file);
[[nodiscard]] Opened open_mts(const Buffer& file);
[[nodiscard]] Opened open_height_map(const Buffer& file, std::int32_t height);
/// A region file, a folder of them, or a save folder.
[[nodiscard]] Opened open_anvil(const std::filesystem::path& path, bool skip_damaged);
/// A map.sqlite, or its world folder.
[[nodiscard]] Opened open_luanti(const std::filesystem::path& path);
/// Any of those, by its extension or what the folder holds.
[[nodiscard]] Opened open_source(const std::filesystem::path& path, const ImportOptions& options);

/// Makes a source whose `load` takes these arguments.
template <class Kind, class... Arguments>
[[nodiscard]] Opened load_source(Arguments&&... arguments) {
  auto source = std::make_unique<Kind>();
  if (auto loaded = source->load(std::forward<Arguments>(arguments)...); !loaded) return fail(loaded.error());
  return source;
}

void note_left_behind(ImportNotes& notes, const char* what, std::uint64_t count);
void merge_notes(ImportNotes& all, const ImportNotes& some);

}  // namespace worldhold::formats
