#pragma once

#include "worldhold/base/bytes.hpp"

namespace worldhold::packs {

/// A larger file is cut into pieces, none larger than this.
inline constexpr std::size_t piece_bytes_max = 256 << 10;

/// The length of the first piece. It depends on the content alone, so an insertion moves no cut but those near it.
/// `bytes` has to reach piece_bytes_max or the end of the file.
std::size_t cut_piece(Bytes bytes);

}  // namespace worldhold::packs
