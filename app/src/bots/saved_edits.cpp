#include "saved_edits.hpp"

#include <algorithm>
#include <cerrno>
#include <system_error>

namespace worldhold::app::bots {
namespace {

auto cannot_write(const std::string& path) {
  return fail(Errc::io, "cannot write '" + path + "': " + std::generic_category().message(errno));
}

}  // namespace

Result<void> SavedEdits::open_log(const std::string& log) {
  path_ = log;
  log_.open(log);
  if (!log_) return cannot_write(path_);
  return {};
}

Result<void> SavedEdits::add(const protocol::Edit& edit) {
  ++count_;
  latest_[edit.pos] = edit.material;
  if (log_.is_open() && !(log_ << to_string(edit.pos) << ' ' << materials_[edit.material].name << '\n' << std::flush)) {
    return cannot_write(path_);
  }
  return {};
}

std::uint64_t SavedEdits::missing_from(client::Client& client) const {
  const VoxelPos at = voxel_of(client.body()->feet);
  const std::int64_t range = client.terrain_range_m();
  return std::count_if(latest_.begin(), latest_.end(), [&](const auto& edit) {
    const auto& [pos, material] = edit;
    if (distance_squared(pos, at) > range * range) return false;
    const Chunk* overlay = client.world().overlays().find(chunk_of(pos));
    return overlay == nullptr || overlay->get(index_in_chunk(pos)) != material;
  });
}

}  // namespace worldhold::app::bots
