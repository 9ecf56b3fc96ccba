#pragma once

#include <array>
#include <map>
#include <string>
#include "worldhold/base/fields.hpp"
#include "worldhold/base/hash_map.hpp"
#include "worldhold/model/record.hpp"

namespace worldhold::sim {

/// An entry's key starts with its kind. The letters are stored.
enum class Shelf : char {
  claims = 'c',
  entities = 'e',
  facts = 'f',
  secret = 'k',
  mutes = 'm',
  store = 's',
  timers = 't',
  voxel_data = 'v'
};

inline constexpr std::size_t timer_owner_at = 9;
inline constexpr std::size_t entries_bytes_max = std::size_t{512} << 20;

/// Numbers are written so that keys sort as they do.
template <class... Parts>
std::string key_on(Shelf shelf, const Parts&... parts) {
  std::string key(1, value_of(shelf));
  [[maybe_unused]] const auto append = [&key]<class Part>(const Part& part) {
    if constexpr (std::is_integral_v<Part>) {
      for (std::size_t byte = sizeof part; byte-- > 0;) key += static_cast<char>(part >> 8 * byte);
    } else {
      key += part;
    }
  };
  (append(parts), ...);
  return key;
}

/// The 64-bit number that key_on has put at `offset`.
inline std::int64_t number_in(std::string_view key, std::size_t offset) {
  return static_cast<std::int64_t>(__builtin_bswap64(load<std::uint64_t>(bytes_of(key).data() + offset)));
}

inline std::string voxel_data_key(ChunkPos chunk) { return key_on(Shelf::voxel_data, chunk.x, chunk.y, chunk.z); }
inline std::string voxel_data_key(ChunkPos chunk, VoxelIndex index) {
  return key_on(Shelf::voxel_data, chunk.x, chunk.y, chunk.z, index);
}

/// All of a game's lasting state but voxels and items. It is always in memory.
class Entries {
 public:
  explicit Entries(std::vector<Entry> stored) {
    for (Entry& entry : stored) set(entry.key, std::move(entry.value));
  }

  /// Empty if there is none. Lasts until it is set.
  std::string_view get(std::string_view key) const {
    const auto found = all_.find(key);
    return found == all_.end() ? std::string_view() : found->second;
  }

  /// Returns what it was.
  std::string set(const std::string& key, std::string value) {
    Tally& tally = tallies_[key.front() & 31];
    ++tally.revision;
    const std::size_t count_before = tally.count;
    auto old = all_.extract(key);
    if (old) {
      bytes_ -= cost_of(key, old.mapped());
      --tally.count;
    }
    if (!value.empty()) {
      bytes_ += cost_of(key, value);
      ++tally.count;
      all_.emplace(key, std::move(value));
    }
    if (key.front() == value_of(Shelf::timers) &&
        (timers_[number_in(key, timer_owner_at)] += tally.count - count_before) == 0)
      timers_.erase(number_in(key, timer_owner_at));
    return old ? std::move(old.mapped()) : std::string();
  }

  /// Calls `visit(key, value)` in order from `first` on, until it returns false. It may not set any.
  template <class Visit>
  void scan(std::string_view prefix, std::string_view first, Visit&& visit) const {
    auto entry = all_.lower_bound(std::max(prefix, first));
    while (entry != all_.end() && entry->first.starts_with(prefix) && visit(entry->first, entry->second)) ++entry;
  }

  std::size_t count(Shelf shelf) const { return tallies_[value_of(shelf) & 31].count; }
  std::size_t timers_of(std::int64_t owner) const { return timers_.contains(owner) ? timers_.at(owner) : 0; }
  /// Differs after each change.
  std::uint64_t revision(Shelf shelf) const { return tallies_[value_of(shelf) & 31].revision; }
  std::size_t bytes() const { return bytes_; }

 private:
  struct Tally {
    std::size_t count = 0;
    std::uint64_t revision = 0;
  };
  static std::size_t cost_of(const std::string& key, const std::string& value) {
    return key.size() + value.size() + 128;
  }

  std::map<std::string, std::string, std::less<>> all_;
  std::array<Tally, 32> tallies_{};
  HashMap<std::int64_t, std::size_t> timers_;  // By owner.
  std::size_t bytes_ = 0;
};

template <class T>
std::string to_value(const T& value) {
  return std::string(text_of(to_bytes(value)));
}

}  // namespace worldhold::sim
