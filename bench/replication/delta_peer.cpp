#include "delta_peer.hpp"
#include <immintrin.h>
#include "worldhold/base/bits.hpp"

namespace worldhold::bench {
namespace {

constexpr std::ptrdiff_t budget_bytes = 1150;
constexpr float range_metres = 128;
constexpr std::size_t width = 8;

/// Raises each priority, and lists those that have passed the threshold.
[[gnu::target("avx2,fma,bmi")]] std::size_t choose(float* priorities, const float* xs, const float* ys, const float* zs,
                                                   std::size_t count, std::size_t viewer, float threshold,
                                                   std::uint32_t* chosen) {
  std::size_t found = 0;
  for (std::size_t i = 0; i < count; i += width) {
    const __m256 x = _mm256_loadu_ps(xs + i) - xs[viewer], y = _mm256_loadu_ps(ys + i) - ys[viewer],
                 z = _mm256_loadu_ps(zs + i) - zs[viewer];
    const __m256 squared = _mm256_fmadd_ps(x, x, _mm256_fmadd_ps(y, y, _mm256_fmadd_ps(z, z, _mm256_set1_ps(1))));
    const __m256 in_range = _mm256_cmp_ps(squared, _mm256_set1_ps(range_metres * range_metres), _CMP_LT_OQ);
    const __m256 priority = _mm256_loadu_ps(priorities + i) + _mm256_and_ps(_mm256_rsqrt_ps(squared), in_range);
    _mm256_storeu_ps(priorities + i, priority);
    auto due =
        static_cast<std::uint32_t>(_mm256_movemask_ps(_mm256_cmp_ps(priority, _mm256_set1_ps(threshold), _CMP_GT_OQ)));
    // The first three without a branch, since their number cannot be predicted.
    std::uint32_t* out = chosen + found;
    found += static_cast<std::size_t>(std::popcount(due));
    for (int lane = 0; lane < 3 || due != 0; ++lane, due &= due - 1)
      out[lane] = static_cast<std::uint32_t>(i) + _tzcnt_u32(due);
  }
  return found;
}

}  // namespace

DeltaPeer::DeltaPeer(std::size_t players) : viewers_(players), poses_(players), chosen_(players + 2 * width) {
  const std::size_t padded = (players + width - 1) / width * width;
  xs_ = ys_ = zs_ = std::vector<float>(padded, 1e6);
  for (Viewer& viewer : viewers_) {
    viewer = {std::vector<float>(padded), std::vector<Quantised>(players)};
    for (std::size_t i = 0; i < players; ++i) viewer.priorities[i] = static_cast<float>(random_.below(1000)) / 1000;
  }
}

void DeltaPeer::tick(const std::vector<EntityState>& avatars) {
  for (std::size_t i = 0; i < avatars.size(); ++i) {
    const Position& feet = avatars[i].body.feet;
    xs_[i] = static_cast<float>(feet.x) / units_per_metre;
    ys_[i] = static_cast<float>(feet.y) / units_per_metre;
    zs_[i] = static_cast<float>(feet.z) / units_per_metre;
    const auto eighths = [](std::int64_t units) { return static_cast<std::int16_t>(units >> 7); };
    poses_[i] = {eighths(feet.x), eighths(feet.y), eighths(feet.z),
                 static_cast<std::int16_t>(avatars[i].look.yaw >> 10)};
  }
  for (std::size_t i = 0; i < viewers_.size(); ++i) serve(i);
}

void DeltaPeer::serve(std::size_t index) {
  Viewer& viewer = viewers_[index];
  const std::size_t found = choose(viewer.priorities.data(), xs_.data(), ys_.data(), zs_.data(), xs_.size(), index,
                                   viewer.threshold, chosen_.data());
  const bool arrives = !random_.percent(2);
  BitWriter bits(datagram_.data());
  std::size_t sent = 0;
  for (std::uint32_t last = 0; sent < found && bits.end() - datagram_.data() < budget_bytes; ++sent) {
    const std::uint32_t entity = chosen_[sent];
    __builtin_prefetch(&viewer.baselines[chosen_[std::min(sent + 16, found - 1)]]);
    const Quantised now = poses_[entity], before = viewer.baselines[entity];
    const std::uint64_t x = to_zigzag(now.x - before.x), y = to_zigzag(now.y - before.y),
                        z = to_zigzag(now.z - before.z);
    const int size = static_cast<int>(std::bit_width(x | y | z));
    const std::uint32_t gap = entity - std::exchange(last, entity);
    const int gap_bits = gap < 32 ? 5 : 14;
    bits.put((gap < 32 ? 0 : 1) | gap << 1 | static_cast<std::uint64_t>(size | now.yaw << 4) << (gap_bits + 1),
             gap_bits + 11);
    bits.put(x | y << size | z << 2 * size, 3 * size);
    viewer.priorities[entity] = 0;
    if (arrives) viewer.baselines[entity] = now;
  }
  const std::ptrdiff_t size = bits.end() - datagram_.data();
  viewer.threshold *= sent < found ? 1.02F : size < budget_bytes * 9 / 10 ? 0.98F : 1;
  updates += static_cast<double>(sent);
  bytes += static_cast<double>(size);
}

}  // namespace worldhold::bench
