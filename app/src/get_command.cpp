#include <fmt/core.h>

#include <cstdio>

#include "commands.hpp"
#include "world_link.hpp"
#include "worldhold/world/positions.hpp"
#include "worldhold/world/world_reader.hpp"

namespace worldhold::app {
namespace {

Result<void> add_lines_of_input(std::vector<VoxelPos>& positions) {
  std::string input;
  char block[1 << 16];
  while (const std::size_t got = std::fread(block, 1, sizeof block, stdin)) input.append(block, got);
  if (std::ferror(stdin) != 0) return fail(Errc::io, "cannot read standard input");
  std::string_view rest = input;
  if (rest.starts_with("\xef\xbb\xbf")) rest.remove_prefix(3);
  for (std::size_t number = 1; !rest.empty(); ++number) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    if (line.find_first_not_of(" \t\r") == std::string_view::npos) continue;
    const auto pos = parse_position(line);
    if (!pos) return fail(fmt::format("line {}", number), pos.error());
    positions.push_back(*pos);
  }
  return {};
}

Result<void> name_positions(AdminLink& link, std::span<const VoxelPos> positions, std::string& names) {
  auto reader = WorldReader::open(link);
  if (!reader) return fail(reader.error());
  return reader->read_positions(positions).map([&](const std::vector<MaterialId>& found) {
    for (const MaterialId id : found) names.append(reader->materials()[id].name).push_back('\n');
  });
}

}  // namespace

void add_get(Command& root) {
  Command& command = root.subcommand("get", "Print the material at each position, one a line");
  const auto& folder = command.argument("WORLD", "The world's folder");
  const auto& texts = command.arguments("POSITION", 1, "X,Y,Z, or - for one on each line of standard input");
  command.action([&]() -> Result<void> {
    std::vector<VoxelPos> positions;
    for (const std::string& text : texts) {
      auto added = text == "-" ? add_lines_of_input(positions)
                               : parse_position(text).map([&](VoxelPos pos) { positions.push_back(pos); });
      if (!added) return added;
    }
    // Printing comes last, so that a slow reader of the output does not keep the world locked.
    std::string names;
    return with_world(folder, [&](AdminLink& link) { return name_positions(link, positions, names); }).map([&] {
      std::fwrite(names.data(), 1, names.size(), stdout);
    });
  });
}

}  // namespace worldhold::app
