#pragma once

#include <cstdio>
#include <functional>
#include <memory>

#include "worldhold/voxel/chunk_record.hpp"

namespace worldhold::app {

/// Patches set aside: the first few megabytes in memory, and the rest in a file without a name, which even a killed
/// process does not leave behind. One thread at a time.
class PatchSpool {
 public:
  [[nodiscard]] Result<void> add(const ChunkPatch& patch);
  /// Gives them back once, in no particular order.
  [[nodiscard]] Result<void> replay(const std::function<Result<void>(const ChunkPatch&)>& visit);

 private:
  Buffer batch_;
  std::vector<std::size_t> spilled_sizes_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, &std::fclose};
};

}  // namespace worldhold::app
