#include <sqlite3.h>

#include "builders.hpp"
#include "imported.hpp"

namespace worldhold::formats {
namespace {

using namespace build;

class Luanti : public WithFiles {
 protected:
  void TearDown() override { close(); }

  void create(bool has_axes, const string& pragmas = "") {
    close();
    std::filesystem::remove(path);
    sqlite3_open(path.c_str(), &database_);
    has_axes_ = has_axes;
    execute("PRAGMA synchronous = OFF;" + pragmas +
            (has_axes ? "CREATE TABLE blocks (x INT, y INT, z INT, data BLOB NOT NULL, PRIMARY KEY (x, z, y))"
                      : "CREATE TABLE blocks (pos INT NOT NULL PRIMARY KEY, data BLOB)"));
  }
  void insert(VoxelPos block, const string& blob) {
    string hex;
    for (const unsigned char byte : blob) hex += {"0123456789abcdef"[byte >> 4], "0123456789abcdef"[byte & 15]};
    const string key =
        has_axes_ ? to_string(block) : std::to_string(block.z * 0x1000000L + block.y * 0x1000L + block.x);
    execute("INSERT INTO blocks VALUES (" + key + ", x'" + hex + "')");
  }
  void execute(const string& sql) {
    ASSERT_EQ(sqlite3_exec(database_, sql.c_str(), nullptr, nullptr, nullptr), SQLITE_OK);
  }
  void close() { sqlite3_close(std::exchange(database_, nullptr)); }

  std::map<string, string> folder_contents() const {
    std::map<string, string> contents;
    for (const auto& entry : std::filesystem::directory_iterator(folder.path())) {
      std::ifstream in(entry.path());
      contents[entry.path()] = {std::istreambuf_iterator<char>(in), {}};
    }
    return contents;
  }

  const std::filesystem::path path = folder / "map.sqlite";
  const MapBlock stone{.names = {"default:stone"}};

 private:
  sqlite3* database_ = nullptr;
  bool has_axes_ = false;
};

TEST_F(Luanti, ReadsEveryVersionInBothLayoutsWithoutMirroring) {
  for (const int version : {25, 26, 27, 28, 29}) {
    constexpr int place = 3 * 256 + 2 * 16 + 1;
    MapBlock block{.names = {"air", "ignore", "default:chest"},
                   .metadata = node_metadata(version < 28 ? 1 : 2, place, "hi")};
    block.nodes[0] = {1};
    block.nodes[1] = {0, 15, 9};
    block.nodes[2] = {2};
    block.nodes[place] = {2, 0, 3};
    for (const bool has_axes : {false, true}) {
      create(has_axes);
      insert({-2048, -1, 2047}, block.blob(version));
      Imported world(folder.path());
      const auto ours = [](int x, int y, int z) { return VoxelPos{-32768 + x, -16 + y, -1 - (32752 + z)}; };
      EXPECT_EQ(world.at(ours(0, 0, 0)), "");
      EXPECT_EQ(world.at(ours(1, 0, 0)), "air");
      EXPECT_EQ(world.at(ours(2, 0, 0)), "default:chest");
      EXPECT_EQ(world.at(ours(1, 2, 3)), "default:chest[param2=3]");
      EXPECT_EQ(world.datum_at(ours(1, 2, 3)), node_metadata(2, place, "hi").substr(5));
      EXPECT_THAT(world.summary.notes.left_behind, ElementsAre(Pair("entities", 1), Pair("node timers", 1)));
    }
  }
}

TEST_F(Luanti, ReadsAMapInWalModeAndLeavesItsFolderAsItWas) {
  create(false, "PRAGMA journal_mode = WAL;");
  insert({0, 0, 0}, stone.blob(29));
  // First the block is only in the log; closing then moves it to the database.
  for (const std::size_t files : {3, 1}) {
    const auto before = folder_contents();
    ASSERT_EQ(before.size(), files);
    std::filesystem::permissions(folder.path(), std::filesystem::perms{0500});
    EXPECT_EQ(Imported(path).summary.census.voxels(), 4096);
    std::filesystem::permissions(folder.path(), std::filesystem::perms{0700});
    EXPECT_EQ(Imported(path).summary.census.voxels(), 4096);
    EXPECT_TRUE(folder_contents() == before);
    close();
  }
}

TEST_F(Luanti, ADamagedBlockIsNamedAndStopsTheImportUnlessSkipped) {
  const std::vector<std::pair<string, string>> cases{{stone.blob(30), "version 30"},
                                                     {"", "version 0"},
                                                     {stone.blob(29).substr(0, 20), "zstd stream"},
                                                     {stone.blob(28).substr(0, stone.blob(28).size() - 1), "cut short"},
                                                     {MapBlock{.metadata = "\2\1"}.blob(28), "metadata"},
                                                     {MapBlock{.names = {}}.blob(29), "id 0 has no name"}};
  for (const auto& [blob, cause] : cases) {
    create(true);
    insert({0, 0, 0}, stone.blob(25));
    insert({1, -2, 3}, blob);
    EXPECT_THAT(refusal_of(path), AllOf(HasSubstr("map block 1,-2,3"), HasSubstr(cause)));
    const Imported rest(path, {.skip_damaged = true}, VoxelPos{120, 0, 0});
    EXPECT_EQ(rest.summary.census.voxels(), 4096);
    EXPECT_EQ(rest.summary.notes.damaged, 1);
  }
}

TEST_F(Luanti, RefusesWhatIsNotItsMap) {
  create(false);
  const string whole = folder_contents()[path];
  EXPECT_THAT(refusal_of(file("cut.sqlite", whole.substr(0, whole.size() - 9))), HasSubstr("cut short"));
  EXPECT_THAT(refusal_of(file("cut.sqlite", whole.substr(0, 4096))), HasSubstr("cut short"));
  EXPECT_THAT(refusal_of(file("text.sqlite", "hello")), HasSubstr("not a SQLite"));
  execute("DROP TABLE blocks");
  EXPECT_THAT(refusal_of(path), HasSubstr("not a Luanti map"));
  file("world.mt", "player_backend = files\r\nbackend = leveldb\r\n");
  EXPECT_THAT(refusal_of(folder.path()), HasSubstr("backend=leveldb:"));
}

TEST_F(Luanti, ASchematicSaysNothingWhereItsAirIsNeverPlaced) {
  const string nodes = deflated(node_arrays({{1, 127, 4}, {0, 127}, {0, 0}, {1, 0}, {2, 127}, {1, 127}}));
  for (const int version : {2, 3, 4}) {
    const string whole = mts_head(version, 1, 2, 3, {"air", "a:b", "ignore"}) + nodes;
    Imported build(file("a.mts", whole), {}, VoxelPos{});
    Strings found;
    for (int i = 0; i < 6; ++i) found.push_back(build.at({0, i % 2, 2 - i / 2}));
    EXPECT_THAT(found, ElementsAre("a:b[param2=4]", "air", "", "a:b", "", "a:b"));
    for (std::size_t size = 4; size < whole.size(); ++size) {
      EXPECT_THAT(refusal_of(file("a.mts", whole.substr(0, size))), HasSubstr("cut short"));
    }
  }
  const auto refusal = [&](const string& head) { return refusal_of(file("a.mts", head + nodes)); };
  EXPECT_THAT(refusal(""), HasSubstr("not a Luanti schematic"));
  EXPECT_THAT(refusal(mts_head(5, 1, 2, 3, {})), HasSubstr("version 5"));
  EXPECT_THAT(refusal(mts_head(4, 1, 2, 3, {"air"})), HasSubstr("has no name"));
  EXPECT_THAT(refusal(mts_head(4, 1, 2, 4, {})), HasSubstr("do not fit"));
  EXPECT_THAT(refusal(mts_head(4, 30000, 200, 30000, {})), HasSubstr("limit"));
}

}  // namespace
}  // namespace worldhold::formats
