#include "worldhold/client/overlays.hpp"

#include <algorithm>
#include <memory>

#include "worldhold/voxel/codec.hpp"

namespace worldhold::client {
namespace {

/// Past this many, copies of land that the client has left are let go.
constexpr std::size_t copies_kept = 16384;
/// Past this many, it is cheaper to fetch the chunk once more.
constexpr std::size_t waiting_changes_max = 256;
constexpr std::uint32_t retry_ticks = 100;

std::int64_t squared(std::int64_t value) { return value * value; }

}  // namespace

void Overlays::apply(const protocol::SectorListing& listing) {
  listed_.insert(listing.sector);
  std::array<ChunkVersion, protocol::chunks_in_sector> versions{};
  for (const protocol::ListedChunk& chunk : listing.chunks) versions[chunk.place % versions.size()] = chunk.version;
  for (std::size_t place = 0; place < versions.size(); ++place) {
    const ChunkPos pos = protocol::chunk_at(listing.sector, static_cast<protocol::ChunkInSector>(place));
    if (!thin_ && versions[place].count == 0) {
      // A crash or a restore can take back all of a chunk's edits.
      if (copies_.erase(pos) == 1) changed_.insert(pos);
      behind_.erase(pos);
      continue;
    }
    Copy& copy = copies_[pos];
    copy.latest = versions[place];
    take_offer(pos, copy);
    settle(pos, copy);
  }
}

void Overlays::apply(const protocol::SectorDropped& dropped) {
  listed_.erase(dropped.sector);
  chunks_of(dropped.sector).for_each([this](ChunkPos pos) {
    Copy* copy = find_in(copies_, pos);
    if (copy == nullptr) return;
    distrust(pos, *copy);
    if (!copy->present || copies_.size() > copies_kept) copies_.erase(pos);
  });
}

void Overlays::forget_session() {
  listed_.clear();
  asked_.clear();
  for (auto copy = copies_.begin(); copy != copies_.end(); ++copy) distrust(copy->first, copy.value());
}

void Overlays::distrust(ChunkPos pos, Copy& copy) {
  copy.trusted = false;
  copy.waiting.clear();
  behind_.erase(pos);
}

void Overlays::apply(const protocol::SectorEdits& edits) {
  if (!listed_.contains(edits.sector)) return;
  std::span<const VoxelEdit> rest(edits.edits);
  for (const protocol::EditedChunk& chunk : edits.chunks) {
    const auto own = rest.first(std::min<std::size_t>(chunk.edit_count, rest.size()));
    rest = rest.subspan(own.size());
    const ChunkPos pos = protocol::chunk_at(edits.sector, chunk.place);
    // One that the listing left out is untouched, so its contents are known.
    Copy& copy = copies_.try_emplace(pos, Copy{.voxels = Chunk(), .present = true, .trusted = true}).first.value();
    const ChunkVersion after{edits.run, chunk.count + 1};
    if (after.count > copy.latest.count) copy.latest = after;
    if (copy.waiting.size() == waiting_changes_max) copy.waiting.clear();
    copy.waiting.push_back(
        {{edits.run ^ chunk.run_change, chunk.count}, after, {own.begin(), own.end()}, chunk.strokes});
    settle(pos, copy);
  }
}

void Overlays::apply(const protocol::ChunkData& data) {
  asked_.erase(data.pos);
  Copy* copy = find_in(copies_, data.pos);
  if (copy == nullptr || !behind_.contains(data.pos) || (copy->trusted && data.version.count <= copy->held.count))
    return;
  if (!fill(*copy, data.record)) return apply(protocol::ChunkUnavailable{data.pos});
  copy->trusted = true;
  copy->waiting.insert(copy->waiting.begin(), {copy->held, data.version, data.edits});
  changed_.insert(data.pos);
  settle(data.pos, *copy);
}

void Overlays::apply(const protocol::ChunkUnavailable& unavailable) {
  asked_.erase(unavailable.pos);
  if (Copy* copy = find_in(copies_, unavailable.pos)) copy->retry_at = calls_ + retry_ticks;
}

bool Overlays::fill(Copy& copy, Bytes record) {
  if (record.empty()) {
    copy.voxels = Chunk();
    copy.held = {};
  } else {
    const auto parsed = parse_record(record);
    const auto voxels = std::make_unique<DenseChunk>();
    if (!parsed || !decode_voxels(parsed->voxels, *voxels)) return false;
    copy.voxels = Chunk(*voxels);
    copy.held = parsed->version;
  }
  copy.present = true;
  return true;
}

void Overlays::make(const Change& change, ChunkPos pos, Chunk& voxels) const {
  std::size_t made = 0;
  const auto edit_until = [&](std::size_t end) {
    for (; made < std::min(end, change.edits.size()); ++made) {
      if (const VoxelEdit& edit = change.edits[made]; edit.fits()) voxels.fill(edit.index, edit.count(), edit.material);
    }
  };
  for (const auto& [after_edits, brush] : change.strokes) {
    edit_until(after_edits);
    // The material is the server's to judge.
    if (check_brush({brush.shape, Brush::Mode::dig, brush.centre, brush.radius}, brush_metres_max, {}) != Refusal::none)
      continue;
    const auto seen = std::make_unique<DenseChunk>(), overlay = std::make_unique<DenseChunk>();
    if (land) land->generate(pos, *seen);
    voxels.unpack(*overlay);
    apply_overlay(*seen, *overlay);
    sweep(
        brush, stroke_bounds(brush, pos), [&](VoxelPos at) { return (*seen)[index_in_chunk(at)]; },
        [&](VoxelPos at, MaterialId, MaterialId after) { voxels.set(index_in_chunk(at), after); });
  }
  edit_until(SIZE_MAX);
}

void Overlays::settle(ChunkPos pos, Copy& copy) {
  if (!copy.trusted && copy.present && copy.held == copy.latest) {
    copy.trusted = true;
    changed_.insert(pos);
  }
  if (copy.trusted) {
    for (const Change& change : copy.waiting) {
      if (change.before != copy.held) continue;
      make(change, pos, copy.voxels);
      copy.held = change.after;
      changed_.insert(pos);
    }
    std::erase_if(copy.waiting, [&](const Change& change) { return change.after.count <= copy.held.count; });
  }
  if (copy.trusted && copy.held.count >= copy.latest.count) {
    behind_.erase(pos);
  } else {
    behind_.insert(pos);
  }
}

bool Overlays::lacks_distant(VoxelPos centre, std::int64_t near_m, std::int32_t range_m) const {
  return std::any_of(behind_.begin(), behind_.end(), [&](ChunkPos pos) {
    return in_range(pos, centre, range_m) && distance_squared(voxels_of(pos), centre) > squared(near_m) &&
           !copies_.at(pos).trusted;
  });
}

std::vector<protocol::WantChunk> Overlays::next_wants(const Focus& focus, std::int32_t range_m, const Skips& skips) {
  ++calls_;
  std::vector<protocol::WantChunk> wants;
  const auto distance = [&](ChunkPos pos) { return focus.rank(voxels_of(pos)); };
  for (const ChunkPos pos : behind_) {
    if (in_range(pos, focus.feet, range_m) && !asked_.contains(pos) && copies_[pos].retry_at <= calls_ &&
        !is_skipped(pos, skips))
      wants.push_back({pos, thin_});
  }
  const std::size_t count = std::min(wants.size(), protocol::chunks_wanted_max - asked_.size());
  std::partial_sort(wants.begin(), wants.begin() + static_cast<std::ptrdiff_t>(count), wants.end(),
                    [&](const auto& a, const auto& b) { return distance(a.pos) < distance(b.pos); });
  wants.resize(count);
  for (const protocol::WantChunk& want : wants) asked_.insert(want.pos);
  return wants;
}

bool Overlays::known(ChunkPos pos) const {
  const Copy* copy = find_in(copies_, pos);
  return listed_.contains(sector_of(pos)) && (copy == nullptr || copy->trusted);
}

bool Overlays::complete(VoxelPos centre, std::int32_t range_m, const Skips& skips) const {
  const auto is_near = [&](auto pos) { return distance_squared(voxels_of(pos), centre) <= squared(range_m); };
  bool all_listed = true;
  box_around<sector_bits>(centre, range_m).for_each([&](SectorPos sector) {
    all_listed &= !is_near(sector) || listed_.contains(sector);
  });
  return all_listed && std::none_of(behind_.begin(), behind_.end(),
                                    [&](ChunkPos pos) { return is_near(pos) && !is_skipped(pos, skips); });
}

const Chunk* Overlays::find(ChunkPos pos) const {
  const Copy* copy = find_in(copies_, pos);
  return copy != nullptr && copy->trusted ? &copy->voxels : nullptr;
}

std::vector<ChunkPos> Overlays::take_changed() {
  if (changed_.empty()) return {};
  const HashSet<ChunkPos> changed = std::exchange(changed_, {});
  return {changed.begin(), changed.end()};
}

ChunkVersion Overlays::version(ChunkPos pos) const {
  const Copy* copy = find_in(copies_, pos);
  return copy != nullptr && copy->trusted ? copy->held : ChunkVersion();
}

Buffer Overlays::save(ChunkPos pos) const {
  const Copy* copy = find_in(copies_, pos);
  // A thin client's chunks hold the land too, which the version does not name.
  if (copy == nullptr || !copy->trusted || thin_) return {};
  const auto voxels = std::make_unique<DenseChunk>();
  copy->voxels.unpack(*voxels);
  Buffer encoded;
  encode_voxels(*voxels, encoded);
  Buffer record;
  encode_record({.version = copy->held, .voxels = encoded}, record);
  return record;
}

void Overlays::restore(ChunkPos pos, Bytes saved) {
  if (thin_ || saved.empty() || known(pos)) return;
  offers_[pos].assign(saved.begin(), saved.end());
  if (!behind_.contains(pos)) return;
  take_offer(pos, copies_[pos]);
  settle(pos, copies_[pos]);
}

void Overlays::take_offer(ChunkPos pos, Copy& copy) {
  const Buffer* offer = find_in(offers_, pos);
  if (offer == nullptr) return;
  const auto record = parse_record(*offer);
  if (record && record->version == copy.latest && !copy.trusted) fill(copy, *offer);
  offers_.erase(pos);
}

}  // namespace worldhold::client
