#pragma once

#include <vector>

#include "worldhold/base/bytes.hpp"
#include "worldhold/base/parallel.hpp"
#include "worldhold/voxel/coords.hpp"

namespace worldhold {

/// Gathers the bytes of chunks that are read one by one, and works through them on several cores.
class ChunkBatches {
 public:
  /// `worker` is below the number of workers.
  using Work = std::function<Result<void>(std::size_t worker, ChunkPos, Bytes)>;

  ChunkBatches(std::size_t workers, Work work) : workers_(workers), work_(std::move(work)) {}

  [[nodiscard]] Result<void> add(ChunkPos pos, Bytes bytes) {
    if (workers_ == 1) return work_(0, pos, bytes);
    waiting_.emplace_back(pos, Buffer(bytes.begin(), bytes.end()));
    bytes_ += bytes.size();
    return waiting_.size() < chunks_max && bytes_ < bytes_max ? Result<void>() : finish();
  }

  [[nodiscard]] Result<void> finish() {
    const auto batch = std::exchange(waiting_, {});
    bytes_ = 0;
    const auto work = [&](std::size_t worker, std::size_t job) {
      return work_(worker, batch[job].first, batch[job].second);
    };
    return run_in_parallel(batch.size(), work, workers_);
  }

 private:
  static constexpr std::size_t chunks_max = 2048, bytes_max = 4 << 20;

  const std::size_t workers_;
  const Work work_;
  std::vector<std::pair<ChunkPos, Buffer>> waiting_;
  std::size_t bytes_ = 0;
};

}  // namespace worldhold
