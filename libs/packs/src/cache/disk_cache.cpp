#include "worldhold/packs/disk_cache.hpp"

#include <fmt/core.h>
#include <sys/file.h>

#include <algorithm>

#include "eviction.hpp"
#include "worldhold/base/hash_map.hpp"

namespace worldhold::packs {
namespace {

using assets::Hash;
using assets::Presence;

constexpr std::uint64_t cache_format = 1;
/// Hashes scatter a commit over the whole index, so only large commits are cheap for each row.
constexpr std::size_t unflushed_rows_max = 1 << 15;

constexpr const char* cache_schema = R"(
  CREATE TABLE segments (id INTEGER PRIMARY KEY AUTOINCREMENT, bytes INTEGER, dead INTEGER);
  CREATE TABLE blobs (key INTEGER PRIMARY KEY, segment INTEGER, offset INTEGER, size INTEGER, chances INTEGER);
  CREATE TABLE pins (key INTEGER, holder INTEGER, version INTEGER, PRIMARY KEY (key, holder)) WITHOUT ROWID;
  CREATE TABLE records (id INTEGER PRIMARY KEY, name BLOB UNIQUE, value BLOB);
  PRAGMA user_version = 1;
)";

/// 63 bits make a small index. Two blobs with one key would only displace each other, since every read is checked.
std::uint64_t key_of(const Hash& hash) { return load<std::uint64_t>(hash.data()) >> 1; }

class SegmentCache final : public DiskCache {
 public:
  SegmentCache(const fs::path& folder, std::uint64_t bytes_max)
      : limits_{bytes_max, std::min<std::uint64_t>(bytes_max / 8, 64 << 20)}, segments_(folder, index_) {}
  ~SegmentCache() override { (void)commit(); }

  Result<void> open_index(const fs::path& folder) {
    // SQLite does not wait for another process while it switches a new file to its write-ahead log.
    const auto turn = open_file(folder, O_RDONLY | O_DIRECTORY);
    if (!turn) return fail(turn.error());
    flock(turn->get(), LOCK_EX);
    if (auto opened = index_.open(folder / "index.sqlite"); !opened) return opened;
    // Each checkpoint waits for the disk, and a large commit rewrites most of the index, so they are kept rare.
    index_.script(
        "PRAGMA page_size = 16384; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
        "PRAGMA mmap_size = 1073741824; PRAGMA wal_autocheckpoint = 4000; PRAGMA journal_size_limit = 1048576;");
    const auto prepare = [&]() -> Result<void> {
      const std::uint64_t format = index_.number("PRAGMA user_version");
      if (format > cache_format) {
        return fail(Errc::too_new,
                    fmt::format("the cache {} has format {}, and this program reads up to {}: upgrade it",
                                folder.string(), format, cache_format));
      }
      if (format == 0) index_.script(cache_schema);
      return segments_.tidy();
    };
    return index_.transaction(prepare).and_then([&] { return evict(); });
  }

  bool contains(const Hash& hash) override { return find(key_of(hash)).has_value(); }

  Presence get(const Hash& hash, Kind kind, Buffer& stored) override {
    const std::uint64_t key = key_of(hash);
    auto spot = find(key);
    if (spot && !segments_.read(*spot, stored)) {
      // Another process may have moved it since our view was taken.
      index_.drop_view();
      spot = find(key);
      if (spot && !segments_.read(*spot, stored)) {
        remove(hash);
        spot.reset();
      }
    }
    if (!spot) return Presence::absent;
    const std::uint32_t chances = kind == Kind::manifest ? manifest_chances : 1;
    if (spot->chances < chances) used_.emplace_back(key, chances);
    commit_if_due();
    return Presence::here;
  }

  Result<void> put(const Hash& hash, Kind kind, Bytes stored) override {
    if (segments_.own() == 0 || segments_.own_bytes() >= limits_.segment_bytes) {
      auto rolled =
          commit().and_then([&] { return segments_.roll(limits_.segment_bytes); }).and_then([&] { return evict(); });
      if (!rolled) return rolled;
    } else if (unflushed_rows() >= unflushed_rows_max) {
      if (auto committed = commit(); !committed) return committed;
    }
    return segments_.append(stored).map([&](Spot spot) {
      spot.chances = kind == Kind::manifest ? manifest_chances : 0;
      added_[key_of(hash)] = spot;
    });
  }

  void remove(const Hash& hash) override {
    const std::uint64_t key = key_of(hash);
    if (const auto spot = find(key)) dead_[spot->segment] += spot->size;
    added_.erase(key);
    removed_.insert(key);
    commit_if_due();
  }

  std::uint64_t room() override {
    const std::uint64_t taken = counted_ + segments_.own_bytes() + limits_.segment_bytes;
    return limits_.bytes_max - std::min(limits_.bytes_max, taken);
  }

  void pin(const std::string& group, assets::Version version, const Hash& hash) override {
    pinned_[{group, version}].push_back(key_of(hash));
    ++pinned_count_;
    commit_if_due();
  }

  void release(const std::string& group, assets::Version version) override {
    released_.emplace_back(group, version);
    // At once, or it would also undo the pins that come after it.
    (void)flush(false);
  }

  Buffer recall(const std::string& name) override {
    index_.drop_view();
    Buffer value;
    index_.query(
        "SELECT value FROM records WHERE name = ?", [&](Sqlite::Row row) { ByteWriter(value).raw(row.bytes(0)); },
        bytes_of(name));
    return value;
  }

  Result<void> remember(const std::string& name, Bytes value) override {
    return index_.transaction([&]() -> Result<void> {
      index_.run("INSERT INTO records (name, value) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET value = ?2",
                 bytes_of(name), value);
      return {};
    });
  }

  Result<void> flush(bool durable) override {
    const bool may_free = !dead_.empty() || !released_.empty();
    auto flushed = commit().and_then([&] { return may_free ? evict() : Result<void>(); });
    if (!flushed || !durable) return flushed;
    index_.drop_view();
    return segments_.sync_all().and_then([&] {
      index_.run("PRAGMA wal_checkpoint(FULL)");
      return index_.take_error();
    });
  }

  void hold_view(bool held) override {
    holds_view_ = held;
    if (!held) index_.drop_view();
  }

  bool has_unflushed() const override { return unflushed_rows() != 0; }

 private:
  static constexpr std::uint32_t manifest_chances = 3;
  using Pin = std::pair<std::string, assets::Version>;

  std::size_t unflushed_rows() const {
    return added_.size() + removed_.size() + used_.size() + pinned_count_ + released_.size();
  }

  std::optional<Spot> find(std::uint64_t key) {
    if (const Spot* spot = find_in(added_, key)) return *spot;
    if (removed_.contains(key)) return std::nullopt;
    if (holds_view_) index_.hold_view();
    std::optional<Spot> spot;
    const auto take = [&](Sqlite::Row row) {
      const auto field = [&](int column) { return row.number<std::uint32_t>(column); };
      if (field(2) <= assets::blob_bytes_max) spot = {field(0), field(1), field(2), field(3)};
    };
    index_.query("SELECT segment, offset, size, chances FROM blobs WHERE key = ?", take, key);
    return spot;
  }

  /// A failure keeps the rows, so the next put or flush reports it; the test is for equality so that reads go on
  /// unslowed.
  void commit_if_due() {
    if (unflushed_rows() == unflushed_rows_max) (void)commit();
  }

  Result<void> commit() {
    if (!has_unflushed()) return {};
    const auto write = [&] { return segments_.record().map([&] { write_rows(); }); };
    return index_.transaction(write).map([&] {
      added_.clear();
      removed_.clear();
      dead_.clear();
      used_.clear();
      pinned_.clear();
      released_.clear();
      pinned_count_ = 0;
    });
  }

  void write_rows() {
    for (const std::uint64_t key : removed_) index_.run("DELETE FROM blobs WHERE key = ?", key);
    std::vector<std::pair<std::uint64_t, Spot>> rows(added_.begin(), added_.end());
    std::sort(rows.begin(), rows.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
    auto dead = dead_;
    for (const auto& [key, spot] : rows) {
      index_.run("INSERT OR IGNORE INTO blobs VALUES (?, ?, ?, ?, ?)", key, spot.segment, spot.offset, spot.size,
                 spot.chances);
      if (!index_.changed()) dead[spot.segment] += spot.size;
    }
    for (const auto& [segment, bytes] : dead)
      index_.run("UPDATE segments SET dead = dead + ? WHERE id = ?", bytes, segment);
    std::sort(used_.begin(), used_.end());
    for (const auto& [key, chances] : used_) index_.run("UPDATE blobs SET chances = ? WHERE key = ?", chances, key);

    for (auto& [pin, keys] : pinned_) {
      const std::uint64_t holder = holder_of(pin.first);
      std::sort(keys.begin(), keys.end());
      for (const std::uint64_t key : keys) {
        index_.run("INSERT INTO pins VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET version = max(version, ?3)", key,
                   holder, pin.second);
      }
    }
    for (const auto& [group, version] : released_) {
      index_.run("DELETE FROM pins WHERE holder = ? AND version < ?", holder_of(group), version);
    }
  }

  std::uint64_t holder_of(const std::string& group) {
    index_.run("INSERT OR IGNORE INTO records (name) VALUES (?)", bytes_of(group));
    return index_.number("SELECT id FROM records WHERE name = ?", bytes_of(group));
  }

  Result<void> evict() {
    index_.drop_view();
    return make_room(index_, segments_, limits_).map([&](std::uint64_t counted) { counted_ = counted; });
  }

  const CacheLimits limits_;
  Sqlite index_;
  Segments segments_;
  bool holds_view_ = false;
  std::uint64_t counted_ = 0;

  // What the index has yet to hear.
  HashMap<std::uint64_t, Spot> added_;
  HashSet<std::uint64_t> removed_;
  std::map<std::uint32_t, std::uint64_t> dead_;
  std::vector<std::pair<std::uint64_t, std::uint32_t>> used_;
  std::map<Pin, std::vector<std::uint64_t>> pinned_;
  std::size_t pinned_count_ = 0;
  std::vector<Pin> released_;
};

}  // namespace

Result<std::unique_ptr<DiskCache>> DiskCache::open(const fs::path& folder, std::uint64_t bytes_max) {
  if (bytes_max < bytes_least) return fail(Errc::invalid_argument, "a cache needs at least 1 MiB");
  auto cache = std::make_unique<SegmentCache>(folder, bytes_max);
  const auto opened = make_folders(folder).and_then([&] { return cache->open_index(folder); });
  if (!opened) return fail(opened.error());
  return std::unique_ptr<DiskCache>(std::move(cache));
}

}  // namespace worldhold::packs
