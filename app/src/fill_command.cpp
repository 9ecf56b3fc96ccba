#include "commands.hpp"
#include "world_link.hpp"

namespace worldhold::app {

void add_fill(Command& root) {
  Command& command = root.subcommand("fill", "Fill a box with one material, all or nothing");
  const auto& folder = command.argument("WORLD", "The world's folder");
  const auto& box = command.argument("BOX", "X,Y,Z:X,Y,Z, both corners inside");
  const auto& material =
      command.argument("MATERIAL", "A name that the world has, such as stone or air, or any '#rrggbb'");
  command.action([&] { return tell_world(folder, {"POST", "/admin/fill", {{"box", box}, {"material", material}}}); });
}

}  // namespace worldhold::app
