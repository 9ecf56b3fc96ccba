#include "worldhold/voxel/chunk.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <memory>

namespace worldhold {
namespace {

constexpr std::size_t packed_palette_max = 256;

template <int Bits>
void unpack_words(const std::vector<std::uint64_t>& words, const MaterialId* palette, MaterialId* out) {
  for (std::uint64_t word : words) {
    for (int i = 0; i < 64 / Bits; ++i, word >>= Bits) *out++ = palette[word & ((1U << Bits) - 1)];
  }
}

}  // namespace

void apply_overlay(DenseChunk& base, const DenseChunk& overlay) {
  MaterialId* __restrict to = base.data();
  const MaterialId* __restrict from = overlay.data();
  for (int i = 0; i < chunk_volume; ++i) to[i] = from[i] == as_generated ? to[i] : from[i];
}

Chunk::Chunk(const DenseChunk& voxels) : palette_{voxels[0]} {
  std::array<std::uint8_t, chunk_volume> entries;
  std::size_t entry = 0;
  for (int i = 0; i < chunk_volume; ++i) {
    if (voxels[i] != palette_[entry]) {
      entry = std::find(palette_.begin(), palette_.end(), voxels[i]) - palette_.begin();
      if (entry == packed_palette_max) {
        bits_ = 16;
        palette_ = {};
        words_.resize(sizeof voxels / sizeof words_[0]);
        std::memcpy(words_.data(), voxels.data(), sizeof voxels);
        return;
      }
      if (entry == palette_.size()) palette_.push_back(voxels[i]);
    }
    entries[i] = static_cast<std::uint8_t>(entry);
  }
  if (palette_.size() == 1) return;
  bits_ = std::bit_ceil(static_cast<std::uint32_t>(std::bit_width(palette_.size() - 1)));
  words_.resize(chunk_volume * bits_ / 64);
  const std::uint8_t* next = entries.data();
  for (std::uint64_t& word : words_) {
    std::uint64_t packed = 0;
    for (std::uint32_t shift = 0; shift < 64; shift += bits_) packed |= std::uint64_t{*next++} << shift;
    word = packed;
  }
}

void Chunk::put(VoxelIndex index, std::uint64_t entry) {
  const std::uint32_t bit = std::uint32_t{index} * bits_;
  const std::uint64_t mask = (1U << bits_) - 1;
  words_[bit / 64] = (words_[bit / 64] & ~(mask << bit % 64)) | entry << bit % 64;
}

void Chunk::set(VoxelIndex index, MaterialId material) {
  if (bits_ == 16) return put(index, material);
  const std::size_t entry = std::find(palette_.begin(), palette_.end(), material) - palette_.begin();
  if (entry >> bits_ != 0) {
    // Packing anew also sheds the entries that are no longer in use.
    const auto voxels = std::make_unique<DenseChunk>();
    unpack(*voxels);
    (*voxels)[index] = material;
    *this = Chunk(*voxels);
    return;
  }
  if (entry == palette_.size()) palette_.push_back(material);
  if (bits_ != 0) put(index, entry);
}

void Chunk::unpack(DenseChunk& out) const {
  switch (bits_) {
    case 0:
      return out.fill(palette_[0]);
    case 1:
      return unpack_words<1>(words_, palette_.data(), out.data());
    case 2:
      return unpack_words<2>(words_, palette_.data(), out.data());
    case 4:
      return unpack_words<4>(words_, palette_.data(), out.data());
    case 8:
      return unpack_words<8>(words_, palette_.data(), out.data());
    default:
      std::memcpy(out.data(), words_.data(), sizeof out);
  }
}

}  // namespace worldhold
