#pragma once

#include <span>

#include "worldhold/base/bytes.hpp"
#include "worldhold/base/error.hpp"
#include "worldhold/voxel/chunk.hpp"

// The one chunk codec. Its bytes decode alone, and are both what is stored and what is sent. Any thread may call it.
namespace worldhold {

/// Appends the chunk to `out`, in the form that suits it.
void encode_voxels(const DenseChunk& voxels, Buffer& out);

/// Safe on any bytes. After an error the contents of `out` mean nothing.
[[nodiscard]] Result<void> decode_voxels(Bytes encoded, DenseChunk& out);

/// The material of an encoded chunk that holds no other, read without decoding.
std::optional<MaterialId> uniform_material(Bytes encoded);

/// Appends `encoded` to `out` with each id `m` but as_generated changed to `new_ids[m]`, without decoding the voxels.
/// The new ids are all different.
[[nodiscard]] Result<void> renumber_materials(Bytes encoded, std::span<const MaterialId> new_ids, Buffer& out);

}  // namespace worldhold
