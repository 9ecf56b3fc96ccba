#include <fmt/core.h>

#include <charconv>
#include <set>

#include "anvil_chunk.hpp"
#include "limits.hpp"
#include "region_file.hpp"

namespace worldhold::formats {
namespace {

namespace fs = std::filesystem;

constexpr SectionBox region_slots{{0, 0, 0}, {region_side - 1, 0, region_side - 1}};

/// The first column of the region that a name such as r.-1.2.mca stands for.
std::optional<SectionPos> corner_in_name(const fs::path& path) {
  const std::string name = lower_case(path.filename().string());
  std::int32_t x = 0, z = 0;
  const char* end = name.data() + name.size();
  const char* dot = std::from_chars(name.data() + 2, end, x).ptr;
  if (dot != end) std::from_chars(dot + 1, end, z);
  if (name != fmt::format("r.{}.{}.mca", x, z) || !in_world(GridPos<9>{x, 0, z})) return std::nullopt;
  return SectionPos{x * region_side, 0, z * region_side};
}

/// For a renamed file: what its first readable chunk says.
Result<SectionPos> corner_in_chunks(const RegionFile& file, NameList& names) {
  Workbench bench(names);
  std::optional<SectionPos> corner;
  bool has_chunks = false;
  region_slots.for_each([&](SectionPos slot) {
    if (corner || !file.has(slot)) return;
    has_chunks = true;
    const nbt::Tag root = file.read(slot, bench).value_or(nbt::Tag{});
    const auto [x, z] = root["Level"].or_else(root).pick("xPos", "zPos");
    const SectionPos column{x.integer().value_or(INT32_MIN), 0, z.integer().value_or(INT32_MIN)};
    if (in_world(column)) corner = SectionPos{column.x & -region_side, 0, column.z & -region_side};
  });
  if (corner || !has_chunks) return corner.value_or(SectionPos{});
  return fail(Errc::corrupt, "it is not a Minecraft region: its name is not r.X.Z.mca, and no chunk in it can be read");
}

/// Nothing if the folder is missing.
Result<std::set<fs::path>> regions_in(const fs::path& folder) {
  std::set<fs::path> files;
  std::error_code error;
  if (!is_directory(folder, error)) return files;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    if (extension_of(entry->path()) == ".mca") files.insert(entry->path());
  }
  if (error) return fail(Errc::io, folder.string() + ": " + error.message());
  return files;
}

std::optional<VoxelPos> spawn_in_level_file(const fs::path& path) {
  Unpacker unpacker;
  const auto unpack = [&](const Buffer& file) { return unpacker.gzip(file, piece_bytes_max); };
  const auto root = read_whole_file(path, piece_bytes_max).and_then(unpack).and_then(nbt::parse);
  const auto [x, z] = root.value_or(nbt::Tag{})["Data"].pick("SpawnX", "SpawnZ");
  const VoxelPos spawn{x.integer().value_or(INT32_MIN), 0, z.integer().value_or(INT32_MIN)};
  return in_world(spawn) ? std::optional(spawn) : std::nullopt;
}

class AnvilSource : public Source {
 public:
  Result<void> load(const fs::path& path, bool skip_damaged) {
    skips_damage = skip_damaged;
    outline = {.format = "Minecraft world", .is_land = true, .in_columns = true};
    std::error_code ignored;
    if (is_directory(path, ignored)) return load_folder(path);
    return add_region(path, false);
  }

  Result<void> paint(std::size_t part, Workbench& bench) const override {
    const Region& region = regions_[part];
    const auto file = RegionFile::open(region.path);
    if (!file) return fail(region.path.filename().string(), file.error());
    Result<void> outcome;
    sections_of(overlap_of(outline.parts[part], bench.canvas.window())).for_each([&](SectionPos column) {
      if (!outcome || !file->has(column)) return;
      // Several windows may see a chunk. The one with its corner takes the notes.
      ImportNotes unheard;
      ImportNotes& notes = bench.canvas.window().contains(origin_of(column)) ? bench.notes : unheard;
      const auto root = file->read(column, bench);
      if (region.holds_entities) {
        return note_left_behind(notes, "entities", root.value_or(nbt::Tag{})["Entities"].list_size());
      }
      const auto painted = root.and_then([&](const auto& tag) { return paint_anvil_chunk(tag, column, bench, notes); });
      if (painted) return;
      const auto piece = fmt::format("chunk {},{} of {}", column.x, column.z, region.path.filename().string());
      outcome = note_damage(notes, piece, painted.error());
    });
    return outcome;
  }

 private:
  struct Region {
    fs::path path;
    bool holds_entities = false;  // Since 1.17 they have files of their own, which are read only to count them.
  };

  Result<void> load_folder(const fs::path& save) {
    std::error_code ignored;
    const fs::path folder = is_directory(save / "region", ignored) ? save / "region" : save;
    const auto files = regions_in(folder);
    if (!files) return fail(files.error());
    if (files->empty()) {
      return fail(Errc::invalid_argument,
                  "the folder holds neither the .mca regions of a Minecraft Java world nor a Luanti map.sqlite");
    }
    for (const fs::path& path : *files) {
      // The game reads no other names, so these are stray copies.
      if (!corner_in_name(path)) {
        note_left_behind(outline.notes, "files not named r.X.Z.mca", 1);
      } else if (auto added = add_region(path, false); !added) {
        auto noted = note_damage(outline.notes, path.filename().string(), added.error());
        if (!noted) return noted;
      }
    }
    for (const fs::path& path : regions_in(save / "entities").value_or(std::set<fs::path>{})) {
      if (corner_in_name(path) && !add_region(path, true)) {
        note_left_behind(outline.notes, "unreadable files of entities", 1);
      }
    }
    for (const char* other : {"DIM-1/region", "DIM1/region", "dimensions"}) {
      note_left_behind(outline.notes, "other dimensions", is_directory(save / other, ignored) ? 1 : 0);
    }
    outline.spawn = spawn_in_level_file(save / "level.dat");
    return {};
  }

  Result<void> add_region(const fs::path& path, bool holds_entities) {
    const auto file = RegionFile::open(path);
    if (!file) return fail(file.error());
    const auto named = corner_in_name(path);
    const auto corner = named ? *named : corner_in_chunks(*file, names);
    if (!corner) return fail(corner.error());
    std::optional<SectionBox> columns;
    region_slots.for_each([&](SectionPos slot) {
      const SectionPos column = *corner + slot;
      if (file->has(column)) columns = columns.value_or(SectionBox{column, column}).with(column);
    });
    if (!columns) return {};
    if (!holds_entities && !corners_.insert(*corner).second) {
      return fail(Errc::invalid_argument, "another file's name differs from it only in case");
    }
    outline.parts.push_back({origin_of(columns->min), voxels_of(columns->max).max});
    regions_.push_back({path, holds_entities});
    return {};
  }

  std::vector<Region> regions_;  // By part.
  HashSet<SectionPos> corners_;
};

}  // namespace

Opened open_anvil(const fs::path& path, bool skip_damaged) { return load_source<AnvilSource>(path, skip_damaged); }

}  // namespace worldhold::formats
