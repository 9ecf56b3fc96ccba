#include "reading.hpp"

#include <deque>
#include <set>
#include <tuple>

#include "block_state.hpp"
#include "spawn_finder.hpp"
#include "worldhold/base/parallel.hpp"
#include "worldhold/voxel/codec.hpp"

namespace worldhold::formats {
namespace {

/// The cubes or columns of chunks that threads take one at a time, each with the parts that reach into it.
class Tiling {
 public:
  struct Touch {
    ChunkPos tile;
    std::uint32_t part = 0;
  };

  Tiling(const Outline& outline, VoxelPos shift) : in_columns_(outline.in_columns) {
    // A world's piece that straddles tiles is unpacked for each of them, so such tiles are made larger.
    const bool straddles = ((shift.x | shift.z | (in_columns_ ? 0 : shift.y)) & (section_side - 1)) != 0;
    side_bits_ = straddles && !outline.frame ? 2 : 0;
    for (std::uint32_t part = 0; part < outline.parts.size(); ++part) {
      const ChunkBox chunks = chunks_of(moved(outline.parts[part], shift));
      ChunkBox{tile_of(chunks.min), tile_of(chunks.max)}.for_each([&](ChunkPos tile) {
        touches_.push_back({tile, part});
      });
    }
    std::sort(touches_.begin(), touches_.end(), [](const Touch& a, const Touch& b) {
      return std::tie(a.tile.z, a.tile.x, a.tile.y, a.part) < std::tie(b.tile.z, b.tile.x, b.tile.y, b.part);
    });
    for (std::size_t i = 1; i <= touches_.size(); ++i) {
      if (i == touches_.size() || touches_[i].tile != touches_[i - 1].tile) starts_.push_back(i);
    }
  }

  std::size_t size() const { return starts_.size() - 1; }
  std::span<const Touch> touches(std::size_t tile) const {
    return std::span(touches_).subspan(starts_[tile], starts_[tile + 1] - starts_[tile]);
  }
  ChunkBox chunks(std::size_t tile) const {
    const ChunkPos at = touches_[starts_[tile]].tile;
    const std::int32_t side = 1 << side_bits_;
    const ChunkPos min{at.x * side, at.y * side, at.z * side};
    ChunkBox box{min, min + ChunkPos{side - 1, side - 1, side - 1}};
    if (in_columns_) std::tie(box.min.y, box.max.y) = std::pair(-world_limit / 8, world_limit / 8);
    return box;
  }

 private:
  ChunkPos tile_of(ChunkPos chunk) const {
    return {chunk.x >> side_bits_, in_columns_ ? 0 : chunk.y >> side_bits_, chunk.z >> side_bits_};
  }

  bool in_columns_;
  int side_bits_ = 0;
  std::vector<Touch> touches_;
  std::vector<std::size_t> starts_{0};
};

/// One thread's share of the reading: paints a tile, then turns, counts and encodes its chunks.
class TileWorker {
 public:
  TileWorker(const Source& source, Placement placement, bool encodes)
      : source_(source), placement_(placement), encodes_(encodes), bench_(source.names) {}

  Result<std::vector<ChunkPatch>> make(const Tiling& tiling, std::size_t tile) {
    bench_.canvas.reset(tiling.chunks(tile), placement_.shift);
    for (const Tiling::Touch& touch : tiling.touches(tile)) {
      if (auto painted = source_.paint(touch.part, bench_); !painted) return fail(painted.error());
    }
    std::vector<ChunkPatch> patches;
    for (Canvas::Sheet& sheet : bench_.canvas.sheets()) {
      ChunkPatch patch{turned(sheet.pos, placement_.quarter_turns)};
      if (!in_world(patch.pos)) return fail(Errc::invalid_argument, "it would reach past the edge of the world");
      if (!take_voxels(sheet, patch)) continue;
      for (VoxelDatum& datum : sheet.data) datum.index = turned_index(datum.index);
      if (auto data = encode_voxel_data(sheet.data)) {
        patch.data = std::move(*data);
        voxels_with_data_ += sheet.data.size();
      } else {
        const std::string piece = "the voxel data near " + to_string(origin_of(patch.pos));
        if (auto noted = source_.note_damage(bench_.notes, piece, data.error()); !noted) return fail(noted.error());
      }
      if (encodes_) patches.push_back(std::move(patch));
    }
    return patches;
  }

  void report(ImportSummary& summary, SpawnFinder& spawns) const {
    summary.census.add(census_);
    summary.voxels_with_data += voxels_with_data_;
    merge_notes(summary.notes, bench_.notes);
    spawns.add(spawns_);
  }

 private:
  VoxelIndex turned_index(VoxelIndex index) const {
    return index_in_chunk(turned(voxel_at({}, index), placement_.quarter_turns));
  }

  const DenseChunk& turned_voxels(const DenseChunk& voxels) {
    if (placement_.quarter_turns == 0) return voxels;
    constexpr int layer = chunk_side * chunk_side;
    turned_ = turned_ ? std::move(turned_) : std::make_unique<DenseChunk>();
    std::array<VoxelIndex, layer> places;
    for (VoxelIndex i = 0; i < layer; ++i) places[i] = turned_index(i);
    for (int base = 0; base < chunk_volume; base += layer) {
      for (int i = 0; i < layer; ++i) (*turned_)[base + places[i]] = voxels[base + i];
    }
    return *turned_;
  }

  /// False if the chunk is untouched after all.
  bool take_voxels(Canvas::Sheet& sheet, ChunkPatch& patch) {
    std::optional<MaterialId> everywhere = sheet.uniform();
    if (!everywhere) {
      const DenseChunk& voxels = sheet.voxels();
      if (std::equal(voxels.begin() + 1, voxels.end(), voxels.begin())) everywhere = voxels[0];
    }
    if (everywhere == as_generated) return false;
    if (everywhere) {
      census_.add(patch.pos, *everywhere);
      if (source_.outline.is_land && *everywhere != materials::air) spawns_.add(patch.pos, sheet.voxels());
      Buffer& encoded = uniform_[*everywhere];
      if (encoded.empty()) encode_voxels(sheet.voxels(), encoded);
      patch.voxels = encoded;
      return true;
    }
    const DenseChunk& voxels = turned_voxels(sheet.voxels());
    census_.add(patch.pos, voxels);
    if (source_.outline.is_land) spawns_.add(patch.pos, voxels);
    if (encodes_) encode_voxels(voxels, patch.voxels);
    return true;
  }

  const Source& source_;
  Placement placement_;
  bool encodes_;
  Workbench bench_;
  std::unique_ptr<DenseChunk> turned_;
  HashMap<MaterialId, Buffer> uniform_;
  Census census_;
  SpawnFinder spawns_;
  std::uint64_t voxels_with_data_ = 0;
};

std::vector<Material> styled_materials(const std::vector<std::string>& names, int quarter_turns,
                                       const MaterialStyles& styles) {
  std::vector<std::string> turned_names;
  turned_names.reserve(names.size());
  for (const std::string& name : names) turned_names.push_back(turned_name(name, quarter_turns));
  // Properties that no game writes could turn two names into one.
  const bool distinct = std::set<std::string_view>(turned_names.begin(), turned_names.end()).size() == names.size();
  std::vector<Material> styled;
  styled.reserve(names.size());
  // `minecraft:grass` was the ground until 1.13 renamed that, and gave the name to the plant.
  const bool grass_is_plant = std::any_of(
      names.begin(), names.end(), [](const std::string& name) { return name.starts_with("minecraft:grass_block"); });
  for (const std::string& name : distinct ? turned_names : names) {
    const bool is_plant = grass_is_plant && name == "minecraft:grass" && !styles.overrides(name);
    styled.push_back({name, styles.traits(is_plant ? "minecraft:short_grass" : name)});
  }
  return styled;
}

}  // namespace

Result<ImportSummary> read_source(const Source& source, Placement placement, const MaterialStyles& styles,
                                  const PatchSink& sink, const std::function<void(double)>& progress) {
  const Tiling tiling(source.outline, placement.shift);
  std::deque<TileWorker> workers;
  while (workers.size() < std::min(worker_count(), tiling.size())) workers.emplace_back(source, placement, !!sink);

  std::mutex mutex;  // Guards the sink, the progress and tiles_done.
  std::size_t tiles_done = 0;
  const auto read = run_in_parallel(tiling.size(), [&](std::size_t worker, std::size_t tile) -> Result<void> {
    const auto patches = workers[worker].make(tiling, tile);
    if (!patches) return fail(patches.error());
    const std::lock_guard lock(mutex);
    for (const ChunkPatch& patch : *patches) {
      if (auto taken = sink(patch); !taken) return taken;
    }
    if (progress) progress(static_cast<double>(++tiles_done) / static_cast<double>(tiling.size()));
    return {};
  });
  if (!read) return fail(read.error());

  ImportSummary summary{.materials = styled_materials(source.names.all(), placement.quarter_turns, styles),
                        .notes = source.outline.notes};
  SpawnFinder spawns;
  for (const TileWorker& worker : workers) worker.report(summary, spawns);
  std::sort(summary.notes.damage.begin(), summary.notes.damage.end());
  std::optional<VoxelPos> wish = source.outline.spawn;
  if (wish) wish = turned(*wish + placement.shift, placement.quarter_turns);
  summary.spawn = spawns.find(wish, summary.materials);
  return summary;
}

}  // namespace worldhold::formats
