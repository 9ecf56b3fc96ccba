#include "worldhold/voxel/chunk.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <memory>
#include "worldhold/base/bits.hpp"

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
  if (entry >> bits_ != 0 && bits_ < 4) widen();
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

void Chunk::widen() {
  std::vector<std::uint64_t> wider(chunk_volume / 64 * std::max(2 * bits_, 1U));
  for (std::size_t i = 0; i < 2 * words_.size(); ++i) {
    std::uint64_t spread = words_[i / 2] >> i % 2 * 32 & UINT32_MAX;
    for (std::uint32_t shift = 16; shift >= bits_; shift /= 2) {
      spread = (spread | spread << shift) & UINT64_MAX / ((std::uint64_t{1} << shift) + 1);
    }
    wider[i] = spread;
  }
  words_ = std::move(wider);
  bits_ = std::max(2 * bits_, 1U);
}

std::uint64_t Chunk::repeated(VoxelIndex index) const {
  const std::uint32_t bit = std::uint32_t{index} * bits_;
  const std::uint64_t mask = (1U << bits_) - 1;
  return (words_[bit / 64] >> bit % 64 & mask) * (UINT64_MAX / mask);
}

void Chunk::fill(VoxelIndex first, std::uint32_t count, MaterialId material) {
  if (count == chunk_volume) {
    *this = Chunk(material);
    return;
  }
  set(first, material);
  if (bits_ == 0 || count == 1) return;
  const std::uint64_t pattern = repeated(first);
  for_each_word<std::uint64_t>(first * bits_, count * bits_, [&](std::uint32_t word, std::uint64_t mask) {
    words_[word] ^= (words_[word] ^ pattern) & mask;
  });
}

std::uint32_t Chunk::run_at(VoxelIndex first, std::uint32_t count) const {
  if (bits_ == 0) return count;
  const std::uint64_t pattern = repeated(first);
  const std::uint32_t start = first * bits_, end = start + count * bits_;
  for (std::uint32_t bit = start; bit < end; bit += 64 - bit % 64) {
    if (const std::uint64_t differs = (words_[bit / 64] ^ pattern) >> bit % 64; differs != 0) {
      return std::min(count, (bit + std::countr_zero(differs) - start) >> std::countr_zero(bits_));
    }
  }
  return count;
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

void keep_materials_only(DenseChunk& voxels) {
  for (MaterialId& voxel : voxels) voxel = base_material(voxel);
}

}  // namespace worldhold
