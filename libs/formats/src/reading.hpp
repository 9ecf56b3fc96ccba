#pragma once

#include "source.hpp"

namespace worldhold::formats {

/// A source's voxel p lands on turned(p + shift).
struct Placement {
  VoxelPos shift;
  int quarter_turns = 0;
};

/// One pass over a source, on every core. Each chunk is made whole by one thread, wherever its borders cut the source.
[[nodiscard]] Result<ImportSummary> read_source(const Source& source, Placement placement, const MaterialStyles& styles,
                                                const PatchSink& sink, const std::function<void(double)>& progress);

}  // namespace worldhold::formats
