#include <fmt/core.h>

#include <fstream>

#include "luanti_block.hpp"
#include "luanti_map.hpp"

namespace worldhold::formats {
namespace {

/// A world that has moved to another backend may still have its old map.sqlite.
Result<void> check_backend(const std::filesystem::path& settings) {
  std::ifstream in(settings);
  for (std::string line; std::getline(in, line);) {
    std::erase_if(line, [](unsigned char letter) { return std::isspace(letter); });
    if (line.starts_with("backend=") && line != "backend=sqlite3") {
      return fail(Errc::invalid_argument,
                  fmt::format("its world.mt says {}: move the map to SQLite with Luanti's --migrate sqlite3", line));
    }
  }
  return {};
}

class LuantiSource : public Source {
 public:
  Result<void> load(const std::filesystem::path& path) {
    outline = {.format = "Luanti world", .is_land = true};
    std::error_code ignored;
    if (!is_directory(path, ignored)) return load_map(path);
    if (auto checked = check_backend(path / "world.mt"); !checked) return checked;
    if (auto loaded = load_map(path / "map.sqlite"); !loaded) return fail("map.sqlite", loaded.error());
    return {};
  }

  Result<void> paint(std::size_t part, Workbench& bench) const override {
    for (const auto& [pos, blob] : fetch(overlap_of(outline.parts[part], bench.canvas.window()))) {
      // Several windows may see a block. The one with its corner takes the notes.
      ImportNotes unheard;
      ImportNotes& notes = bench.canvas.window().contains(origin_of(pos)) ? bench.notes : unheard;
      const auto painted = blob ? paint_luanti_block(*blob, pos, bench, notes) : fail(blob.error());
      if (painted) continue;
      auto noted = note_damage(notes, "map block " + to_string(mirrored(pos)), painted.error());
      if (!noted) return noted;
    }
    return {};
  }

 private:
  /// A part is the box around the blocks of one 128³ cube, so that the list stays small for any map.
  Result<void> load_map(const std::filesystem::path& path) {
    if (auto opened = map_.open(path); !opened) return opened;
    HashMap<SectorPos, std::size_t> places;
    return map_.list([&](SectionPos theirs) {
      const VoxelBox block = voxels_of(mirrored(theirs));
      const auto [place, is_new] = places.try_emplace(regrid<sector_bits>(block.min), places.size());
      if (is_new) outline.parts.push_back(block);
      outline.parts[place->second] = outline.parts[place->second].with(block.min).with(block.max);
    });
  }

  std::vector<std::pair<SectionPos, Result<Buffer>>> fetch(const VoxelBox& box) const {
    std::vector<std::pair<SectionPos, Result<Buffer>>> blocks;
    const std::lock_guard lock(mutex_);
    map_.hold(true);
    sections_of(box).for_each([&](SectionPos pos) {
      Buffer blob;
      const auto found = map_.read(mirrored(pos), blob);
      if (found.value_or(true)) blocks.emplace_back(pos, found.map([&](bool) { return std::move(blob); }));
    });
    map_.hold(false);
    return blocks;
  }

  mutable std::mutex mutex_;
  mutable LuantiMap map_;  // Guarded by mutex_.
};

}  // namespace

Opened open_luanti(const std::filesystem::path& path) { return load_source<LuantiSource>(path); }

}  // namespace worldhold::formats
