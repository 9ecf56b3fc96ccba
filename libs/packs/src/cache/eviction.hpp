#pragma once

#include "segments.hpp"

namespace worldhold::packs {

struct CacheLimits {
  std::uint64_t bytes_max = 0;
  std::uint64_t segment_bytes = 0;
};

/// Compacts segments that are mostly dead, then empties the oldest until a whole new segment fits under the cap.
/// Pinned blobs move to the newest, and so do those in use. Gives the bytes of other segments that count against the
/// cap.
[[nodiscard]] Result<std::uint64_t> make_room(Sqlite& index, Segments& segments, const CacheLimits& limits);

}  // namespace worldhold::packs
