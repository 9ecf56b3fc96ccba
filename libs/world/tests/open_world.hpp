#pragma once

#include <gmock/gmock.h>

#include "worldhold/base/random.hpp"
#include "worldhold/model/lists.hpp"
#include "worldhold/testing/support.hpp"
#include "worldhold/world/world.hpp"
#include "worldhold/world/world_reader.hpp"

namespace worldhold {

inline constexpr std::string_view a_secret = "0123456789abcdef";

/// A world that a test drives as the server and the commands would.
class OpenWorld final : public AdminLink {
 public:
  explicit OpenWorld(const std::filesystem::path& folder, OpenOptions options = {.manual_seed = 1})
      : world(testing::must(World::open(folder, std::move(options)))) {}

  Result<std::string> call(const AdminRequest& request) override { return body_of(world->admin(request)); }

  void tick(int count = 1) {
    for (int i = 0; i < count; ++i) {
      world->tick(commands, frame);
      news.absorb(frame);
      world->pump();
    }
  }
  SessionId join(const std::string& name, SpawnOffset offset = {}) {
    const SessionId session{++sessions_};
    commands.joins.push_back({session, testing::must(world->sign_in_guest(name, a_secret, offset))});
    tick(8);
    return session;
  }
  /// Ticks until the request has been answered. nullopt: it was not, in a good while.
  std::optional<Refusal> outcome(std::uint32_t request) {
    for (int i = 0; i < 10; ++i) {
      tick();
      for (const Outcome& outcome : news.outcomes) {
        if (outcome.request == request) return outcome.refusal;
      }
    }
    return std::nullopt;
  }
  std::optional<Refusal> edit(SessionId session, VoxelPos pos, MaterialId material) {
    commands.edits.push_back({session, ++requests, pos, material});
    return outcome(requests);
  }
  Result<std::string> fill(const std::string& box, const std::string& material) {
    return call({"POST", "/admin/fill", {{"box", box}, {"material", material}}});
  }
  std::string name_at(VoxelPos pos) {
    WorldReader reader = testing::must(WorldReader::open(*this));
    const MaterialId id = testing::must(reader.read_positions({&pos, 1}))[0];
    return reader.materials()[id].name;
  }

  std::unique_ptr<World> world;
  Commands commands;
  Frame frame, news;
  std::uint32_t requests = 0;

 private:
  std::uint64_t sessions_ = 0;
};

/// A test with a flat world of its own.
class WorldTest : public ::testing::Test {
 protected:
  WorldTest() { testing::must(World::create(folder, settings)); }
  std::string refusal_to_open() const { return testing::message_of(World::open(folder, {.manual_seed = 1})); }
  void copy(const std::filesystem::path& from, const std::filesystem::path& to) const {
    std::filesystem::remove_all(to);
    std::filesystem::copy(from, to, std::filesystem::copy_options::recursive);
  }

  const testing::TempFolder temp;
  const std::filesystem::path folder = temp / "world";
  Settings settings{.terrain = {.kind = TerrainKind::flat}};
  const VoxelPos spawn = testing::must(Generator::create(settings.terrain)).spawn();
  const VoxelPos near = spawn + VoxelPos{2, 0, 2};
};

}  // namespace worldhold
