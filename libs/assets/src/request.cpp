#include "worldhold/assets/request.hpp"

#include <algorithm>

namespace worldhold::assets {

Result<void> Collector::begin(const Asset& asset) {
  if (std::exchange(begun_, true)) return fail(Errc::invalid_argument, "only one asset can be loaded, not a folder");
  if (asset.size > bytes_max) return fail(Errc::too_large, "it is over 1 GiB, so it cannot be loaded in one piece");
  bytes_.resize(static_cast<std::size_t>(asset.size));
  return {};
}

Result<void> Collector::piece(const Asset& /*asset*/, std::uint64_t offset, Bytes bytes) {
  std::copy(bytes.begin(), bytes.end(), bytes_.data() + offset);
  return {};
}

void Collector::done(const Result<void>& outcome, const Progress& progress) {
  on_done_(outcome.map([&] { return std::move(bytes_); }), progress);
}

}  // namespace worldhold::assets
