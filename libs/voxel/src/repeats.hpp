#pragma once

#include "worldhold/base/bytes.hpp"

// LZ77 in whole bytes. Chests and machines repeat one another, and this module can link no compression library.
// A step is: the count of literals, the literals and, unless the output is then whole, a copy's length and distance.
namespace worldhold {

void pack_repeats(Bytes plain, ByteWriter& out);

/// Gives `size` bytes, or rejects `in`.
Buffer unpack_repeats(ByteReader& in, std::size_t size);

}  // namespace worldhold
