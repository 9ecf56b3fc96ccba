#pragma once

#include <gmock/gmock.h>

#include <fstream>
#include <map>

#include "worldhold/base/hash_map.hpp"
#include "worldhold/formats/import.hpp"
#include "worldhold/testing/support.hpp"
#include "worldhold/voxel/codec.hpp"
#include "worldhold/voxel/voxel_data.hpp"

namespace worldhold::formats {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::message_of;
using testing::must;
using ::testing::Pair;

/// All that an import gave, kept in memory.
class Imported {
 public:
  explicit Imported(const std::filesystem::path& path, const ImportOptions& options = {},
                    std::optional<VoxelPos> at = {}) {
    summary = must(must(Import::open(path, options)).read(at, [&](const ChunkPatch& patch) -> Result<void> {
      if (!patches_.emplace(patch.pos, patch).second) return fail(Errc::conflict, "a chunk came twice");
      return {};
    }));
  }

  /// Empty where the file says nothing.
  std::string at(VoxelPos pos) {
    if (!patches_.contains(chunk_of(pos))) return "";
    if (decoded_pos_ != chunk_of(pos)) must(decode_voxels(patches_.at(chunk_of(pos)).voxels, *decoded_));
    decoded_pos_ = chunk_of(pos);
    const MaterialId id = (*decoded_)[index_in_chunk(pos)];
    return id == as_generated ? "" : summary.materials.at(id).name;
  }

  std::string datum_at(VoxelPos pos) const {
    for (const VoxelDatum& datum : must(decode_voxel_data(patches_.at(chunk_of(pos)).data))) {
      if (datum.index == index_in_chunk(pos)) return std::string(text_of(datum.bytes));
    }
    return "";
  }

  /// Of the patches themselves, where the summary's is of what went into them.
  Census recount() {
    Census census;
    decoded_pos_.reset();
    for (const auto& [pos, patch] : patches_) {
      must(decode_voxels(patch.voxels, *decoded_));
      census.add(pos, *decoded_);
    }
    return census;
  }

  ImportSummary summary;

 private:
  HashMap<ChunkPos, ChunkPatch> patches_;
  std::unique_ptr<DenseChunk> decoded_ = std::make_unique<DenseChunk>();
  std::optional<ChunkPos> decoded_pos_;
};

/// The message with which an import is refused.
inline std::string refusal_of(const std::filesystem::path& path, const ImportOptions& options = {}) {
  return message_of(Import::open(path, options).and_then([](const Import& import) { return import.read({}, {}); }));
}

/// A test with a folder of its own to put files in.
class WithFiles : public ::testing::Test {
 protected:
  std::filesystem::path file(const std::filesystem::path& name, std::string_view bytes) {
    std::filesystem::create_directories((folder / name).parent_path());
    std::ofstream(folder / name, std::ios::binary) << bytes;
    return folder / name;
  }

  testing::TempFolder folder;
};

}  // namespace worldhold::formats
