#include "source.hpp"

#include "input_file.hpp"
#include "limits.hpp"

namespace worldhold::formats {
namespace {
constexpr std::size_t damage_listed_max = 100;
}

Opened open_source(const std::filesystem::path& path, const ImportOptions& options) {
  std::error_code error;
  const auto status = std::filesystem::status(path, error);
  if (error) return fail(Errc::not_found, error.message());
  if (is_directory(status)) {
    const bool is_luanti = exists(path / "map.sqlite", error) || exists(path / "world.mt", error);
    return is_luanti ? open_luanti(path) : open_anvil(path, options.skip_damaged);
  }
  const std::string extension = extension_of(path);
  if (extension == ".mca") return open_anvil(path, options.skip_damaged);
  if (extension == ".sqlite") return open_luanti(path);

  const auto whole = [&](auto open) { return read_whole_file(path, build_bytes_max).and_then(open); };
  if (extension == ".vox") return whole(open_vox);
  if (extension == ".schem") return whole(open_sponge);
  if (extension == ".litematic") return whole(open_litematic);
  if (extension == ".mts") return whole(open_mts);
  if (extension == ".png") {
    return whole([&](const Buffer& file) { return open_height_map(file, options.height_map_voxels); });
  }
  return fail(Errc::invalid_argument,
              "its extension names no format that can be imported: give a .vox, .schem, .litematic, .mca, .mts, "
              ".sqlite or .png file, or a Minecraft or Luanti world's folder");
}

void note_left_behind(ImportNotes& notes, const char* what, std::uint64_t count) {
  if (count > 0) notes.left_behind[what] += count;
}

Result<void> Source::note_damage(ImportNotes& notes, const std::string& piece, const Error& cause) const {
  const bool is_damage = cause.code == Errc::corrupt || cause.code == Errc::too_large || cause.code == Errc::too_new;
  if (!is_damage) return fail(piece, cause);
  if (!skips_damage)
    return fail(cause.code, piece + " is damaged: " + cause.message + " (--skip-damaged leaves it out)");
  merge_notes(notes, {.damaged = 1, .damage = {piece + ": " + cause.message}});
  return {};
}

void merge_notes(ImportNotes& all, const ImportNotes& some) {
  for (const auto& [what, count] : some.left_behind) all.left_behind[what] += count;
  all.damaged += some.damaged;
  for (const std::string& line : some.damage) {
    if (all.damage.size() < damage_listed_max) all.damage.push_back(line);
  }
}

}  // namespace worldhold::formats
