#pragma once

#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <stdexcept>

#include "key.hpp"
#include "worldhold/base/bytes.hpp"
#include "worldhold/base/error.hpp"
#include "worldhold/base/random.hpp"

// What the two store benchmarks share.
namespace worldhold::bench {

using Clock = std::chrono::steady_clock;
inline constexpr std::chrono::milliseconds sync_period{100};

/// A box of chunks around the origin, with incompressible values whose sizes follow a bounded Pareto law: from 500 B
/// to 100 KB with a mean of 2 KB, or a fraction of that.
class Workload {
 public:
  /// The sides are multiples of 16.
  Workload(ChunkPos sides, std::uint32_t size_divisor) : sides_(sides), pool_(100'000 + starts) {
    Random random(1);
    for (std::uint8_t& byte : pool_) byte = static_cast<std::uint8_t>(random.next());
    constexpr double shape = 1.18, least = 500, most = 100'000;
    for (std::size_t at = 0; at < sizes_.size(); ++at) {
      const double share = (static_cast<double>(at) + 0.5) / sizes_.size() * (1 - std::pow(least / most, shape));
      sizes_[at] = static_cast<std::uint32_t>(least / std::pow(1 - share, 1 / shape)) / size_divisor;
    }
  }

  std::uint32_t count() const { return sides_.x * sides_.y * sides_.z; }
  ChunkBox box() const {
    const ChunkPos half{sides_.x / 2, sides_.y / 2, sides_.z / 2};
    return {ChunkPos{} - half, half - ChunkPos{1, 1, 1}};
  }
  std::uint32_t index_of(ChunkPos pos) const {
    const ChunkPos from_corner = pos - box().min;
    return (from_corner.y * sides_.z + from_corner.z) * sides_.x + from_corner.x;
  }
  ChunkPos any_pos(Random& random) const {
    const ChunkBox all = box();
    return {random.between(all.min.x, all.max.x), random.between(all.min.y, all.max.y),
            random.between(all.min.z, all.max.z)};
  }
  Bytes any_value(ChunkPos pos, Random& random) const {
    return {&pool_[start_of(pos)], sizes_[random.below(sizes_.size())]};
  }

  /// Every read is checked, by the bytes at both of its ends.
  void verify(ChunkPos pos, Bytes value) const {
    const std::uint8_t* wanted = &pool_[start_of(pos)];
    if (value.size() < sizes_.front() || value.size() > sizes_.back() ||
        load<std::uint64_t>(value.data()) != load<std::uint64_t>(wanted) || value.back() != wanted[value.size() - 1]) {
      throw std::runtime_error("wrong value at chunk " + to_string(pos));
    }
  }

  template <class Visit>
  void for_each_in_key_order(Visit&& visit, store::KeyRange range = {0, store::key_end - 1}) const {
    if (!box().overlaps(range.box())) return;
    if (range.first == range.last) return visit(store::pos_of(range.first));
    const store::Key eighth = (range.last - range.first) / 8 + 1;
    for (store::Key first = range.first; first <= range.last; first += eighth) {
      for_each_in_key_order(visit, {first, first + eighth - 1});
    }
  }

 private:
  static constexpr std::size_t starts = 1 << 15;
  static std::size_t start_of(ChunkPos pos) { return mix_bits(hash_bits(pos)) % starts; }

  ChunkPos sides_;
  Buffer pool_;
  std::array<std::uint32_t, 8192> sizes_{};
};

template <class T>
T must(Result<T> result) {
  if (!result) throw std::runtime_error(result.error().message);
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

inline double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

inline double cpu_seconds() {
  timespec time{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

inline double quantile(std::vector<float> samples, double share) {
  if (samples.empty()) return 0;
  const auto at = samples.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(samples.size() - 1));
  std::nth_element(samples.begin(), at, samples.end());
  return *at;
}

/// One line of JSON, for the script to put into rows.
inline void report(const char* name, double value) {
  std::printf("{\"%s\": %.6g}\n", name, value);
  std::fflush(stdout);
}

}  // namespace worldhold::bench
