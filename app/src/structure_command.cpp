#include <fmt/format.h>

#include "commands.hpp"
#include "worldhold/formats/import.hpp"
#include "worldhold/world/structures.hpp"

namespace worldhold::app {

void add_structure(Command& root) {
  Command& command = root.subcommand("structure", "Convert a build, so that the terrain can scatter it over the land");
  const auto& folder = command.argument("WORLD", "The world's folder");
  const auto& file = command.argument("FILE", "A .vox, .schem, .litematic or .mts of up to 64 voxels a side");
  const auto& named = command.option("--name", "NAME", "By default, the file's");
  command.action([&]() -> Result<void> {
    const std::string name = named.value_or(std::filesystem::path(file).stem());
    const auto source = formats::Import::open(file);
    if (!source) return fail(source.error());
    const std::optional<VoxelPos> size = source->build_size();
    if (!size || std::max({size->x, size->y, size->z}) > structure_side_max) {
      return fail(
          Errc::too_large,
          fmt::format("'{}' is {}, and a structure is a build of up to {} voxels a side", file,
                      size ? fmt::format("{} x {} x {}", size->x, size->y, size->z) : "a world", structure_side_max));
    }
    std::vector<ChunkPatch> patches;
    const auto keep = [&](const ChunkPatch& patch) { return patches.push_back(patch), Result<void>(); };
    return source->read(VoxelPos{}, keep)
        .and_then([&](const formats::ImportSummary& summary) {
          return save_structure(folder, name, *size, patches, summary.materials);
        })
        .map([&] {
          fmt::print("Converted. To use it, put this into worldhold.toml:\nterrain_structures = {{ \"{}\" = 400 }}\n",
                     name);
        });
  });
}

}  // namespace worldhold::app
