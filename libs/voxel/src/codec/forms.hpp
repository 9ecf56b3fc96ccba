#pragma once

#include "survey.hpp"
#include "worldhold/base/bytes.hpp"

// The bodies that follow a palette of two materials or more. A decoder returns false for damaged bytes.
namespace worldhold::codec {

/// A background and a list of runs. Gives up, returning false, once the body is longer than `bytes_max`.
bool encode_sparse(const Survey& survey, std::size_t bytes_max, Buffer& out);
[[nodiscard]] bool decode_sparse(Bytes body, const Palette& palette, DenseChunk& out);

/// Range-coded, each row and voxel predicted from those before it.
void encode_modelled(const Survey& survey, Buffer& out);
[[nodiscard]] bool decode_modelled(Bytes body, const Palette& palette, DenseChunk& out);

/// Without a palette: range-coded, each density predicted from those before it. It takes any voxels.
void encode_smooth(const DenseChunk& voxels, Buffer& out);
bool decode_smooth(Bytes body, DenseChunk& out);

}  // namespace worldhold::codec
