// operations_bench FOLDER: fills the folder with a world of ten million edits, and prints a row a line.
#include <algorithm>
#include <thread>

#include "peer.hpp"
#include "rows.hpp"
#include "worldhold/base/hash_map.hpp"
#include "worldhold/base/random.hpp"
#include "worldhold/testing/support.hpp"
#include "worldhold/world/world.hpp"

namespace worldhold::bench {
namespace {

namespace fs = std::filesystem;
using testing::must;

// The last is a griefer, who roams over a sixteenth of the map and makes 100,000 of the edits.
constexpr std::uint32_t player_count = 1001, griefer = 1000, rounds = 9900, griefer_edits = 100'000;
constexpr std::int32_t plot_metres = 64;
constexpr std::string_view peer_name = "a SQLite row an edit";

VoxelPos plot_of(std::uint32_t player) {
  return player == griefer ? VoxelPos{-256, 0, -256}
                           : VoxelPos{static_cast<std::int32_t>(player % 32) * plot_metres - 1024, 0,
                                      static_cast<std::int32_t>(player / 32) * plot_metres - 1024};
}

/// Players who each wander about a plot, and edit near where they last did.
class Town {
 public:
  Town(const fs::path& folder, OpenOptions options) : world(must(World::open(folder, std::move(options)))) {
    for (std::uint32_t player = 0; player < player_count; ++player) {
      const VoxelPos plot = plot_of(player);
      commands.joins.push_back(
          {SessionId{player + 1},
           must(world->sign_in_guest(fmt::format("p{}", player), "a secret of some length", {plot.x, plot.z}))});
      hands_.push_back({plot_metres / 2, 0, plot_metres / 2});
      if (player % 20 == 0) tick();
    }
    for (; world->status().avatars < player_count; std::this_thread::sleep_for(std::chrono::milliseconds(5))) tick();
  }

  void tick() {
    world->tick(commands, frame);
    world->pump();
  }

  void edit(std::uint32_t player) {
    const std::int32_t side = player == griefer ? 512 : plot_metres;
    VoxelPos& hand = hands_[player];
    hand = {std::clamp(hand.x + random_.between(-3, 3), 0, side - 1),
            std::clamp(hand.y + random_.between(-1, 1), -4, 20),
            std::clamp(hand.z + random_.between(-3, 3), 0, side - 1)};
    const VoxelPos pos = plot_of(player) + hand;
    MaterialId& voxel =
        voxels_.try_emplace(pos, pos.y >= 0    ? materials::air
                                 : pos.y == -1 ? materials::grass
                                               : materials::dirt)
            .first.value();
    const MaterialId before = std::exchange(
        voxel, voxel != materials::air ? MaterialId{materials::air} : materials::planks + random_.below(5));
    commands.edits.push_back({SessionId{player + 1}, ++requests_, pos, voxel});
    log.push_back({1'700'000'000'000 + frame.tick * 50LL, player + 1, pos, before, voxel});
  }

  std::string call(const AdminRequest& request) const { return must(body_of(world->admin(request))); }

  std::unique_ptr<World> world;
  std::vector<LoggedEdit> log;
  Commands commands;
  Frame frame;

 private:
  Random random_{1};
  std::vector<VoxelPos> hands_;
  HashMap<VoxelPos, MaterialId> voxels_;
  std::uint32_t requests_ = 0;
};

double number_in(const std::string& json, const std::string& name) {
  return std::stod(json.substr(json.find('"' + name + "\":") + name.size() + 3));
}

void make_history(const fs::path& folder, RowLog& peer) {
  must(World::create(
      folder,
      {.terrain = {.kind = TerrainKind::flat},
       .limits = {.reach_metres = 1024, .line_of_sight = false, .edits_per_second = 10'000, .edit_burst = 10'000}}));
  Town town(folder, {.manual_seed = 1});
  // A fortieth of the players are at work at a time, for 400 edits each.
  constexpr std::uint32_t shifts = 40, edits_a_shift = 400, steps = 2 * rounds * shifts / edits_a_shift;
  for (std::uint32_t step = 0, griefed = 0; step < steps; ++step) {
    for (std::uint32_t edit = 0; edit < edits_a_shift / 2; ++edit) {
      for (std::uint32_t player = step / 2 % shifts; player < griefer; player += shifts) town.edit(player);
    }
    for (; griefed < griefer_edits * (step + 1) / steps; ++griefed) town.edit(griefer);
    town.tick();
    for (int idle = 0; idle < 4; ++idle) town.world->tick(town.commands, town.frame);
    peer.add(std::exchange(town.log, {}));
  }
  for (int tick = 0; tick < 20; ++tick) town.tick();
  ensure(town.world->status().requests_saved == rounds * griefer + griefer_edits, "every edit is saved");
  must(town.world->close());
  peer.finish();
}

void find_and_roll_back(const Town& town, RowLog& peer) {
  constexpr int searches = 200;
  double ours = 0, theirs = 0;
  for (int search = 0; search < searches; ++search) {
    const auto player = static_cast<std::uint32_t>(search * 5);
    const VoxelBox box{plot_of(player) + VoxelPos{16, -64, 16}, plot_of(player) + VoxelPos{47, 64, 47}};
    const Stopwatch our_watch;
    const std::string found =
        town.call({"GET",
                   "/admin/history",
                   {{"player", fmt::format("p{}", player)}, {"box", to_string(box)}, {"limit", "1000000"}}});
    ours += our_watch.seconds();
    const Stopwatch their_watch;
    const std::size_t rows = peer.find(player + 1, box);
    theirs += their_watch.seconds();
    ensure(std::cmp_equal(std::count(found.begin(), found.end(), '{') - 1, rows), "both find the same");
  }
  row("history-find", "ms", 1000 * ours / searches, 1000 * theirs / searches, peer_name, Better::less);

  const Stopwatch our_watch;
  const std::string report =
      town.call({"POST", "/admin/rollbacks", {{"player", fmt::format("p{}", griefer)}, {"apply", "true"}}});
  ours = our_watch.seconds();
  const Stopwatch their_watch;
  ensure(peer.roll_back(griefer + 1) > 0 && number_in(report, "changes") > 0.99 * griefer_edits,
         "both have the griefer's edits");
  row("rollback", "s", ours, their_watch.seconds(), peer_name, Better::less);
}

void back_up_a_change(Town& town, const fs::path& backups) {
  const double full = number_in(town.call({"POST", "/admin/backup", {{"folder", backups}}}), "bytes");
  // A hundredth of the players go on for as long as they have so far: 1 % more history, in 1 % of the chunks.
  for (std::uint32_t round = 0; round < rounds; ++round) {
    for (std::uint32_t player = 0; player < griefer; player += 100) town.edit(player + player / 100);
    if (round % 300 == 299) town.tick();
  }
  row("backup-incremental", "bytes", number_in(town.call({"POST", "/admin/backup", {{"folder", backups}}}), "bytes"),
      full, "a full backup", Better::less);
}

/// At 20 Hz, with 500 edits a tick, in alternating spells without and with full backups.
void tick_through_backups(Town& town, const fs::path& backups) {
  std::array<std::vector<double>, 2> times;
  for (int spell = 0; spell < 9; ++spell) {
    const std::jthread backing_up([&](const std::stop_token& stop) {
      for (; spell % 2 == 1 && !stop.stop_requested(); fs::remove_all(backups))
        town.call({"POST", "/admin/backup", {{"folder", backups}}});
    });
    for (int tick = 0; tick < 100; ++tick, std::this_thread::sleep_for(std::chrono::milliseconds(50))) {
      for (std::uint32_t player = tick % 2; player < griefer; player += 2) town.edit(player);
      const Stopwatch watch;
      town.tick();
      if (spell > 0) times[spell % 2].push_back(1000 * watch.seconds());
    }
  }
  for (std::vector<double>& each : times) std::sort(each.begin(), each.end());
  const auto p99 = [](const std::vector<double>& sorted) { return sorted[sorted.size() * 99 / 100]; };
  row("backup-tick", "ms", p99(times[1]), p99(times[0]), "without a backup", Better::less);
}

void measure(const fs::path& stage) {
  RowLog peer(stage / "peer.db");
  make_history(stage / "world", peer);
  row("history-size", "bytes", static_cast<double>(fs::file_size(stage / "world/history.db")),
      static_cast<double>(peer.bytes()), peer_name, Better::less);
  {
    Town town(stage / "world", {.manual_seed = 2, .manual_time_ms = 1'700'001'000'000});
    find_and_roll_back(town, peer);
    back_up_a_change(town, stage / "backups");
    must(town.world->close());
  }
  Town town(stage / "world", {});
  tick_through_backups(town, stage / "more");
  must(town.world->close());
}

}  // namespace

}  // namespace worldhold::bench

int main(int argc, char** argv) try {
  worldhold::ensure(argc == 2, "a folder is given");
  worldhold::bench::measure(argv[1]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
