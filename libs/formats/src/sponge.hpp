#pragma once

#include <string_view>

namespace worldhold::formats {

/// Minecraft has no block for `grass` or `#ff9900`, so an export gives it stand-ins. The true blocks go into the
/// compound of this name in the schematic's Metadata: a `Palette`, its `Data`, and the `Checksum` (CRC-32) of the
/// stand-ins' data, by which a reader knows that no other tool has changed them since.
inline constexpr std::string_view sponge_true_blocks = "Worldhold";

}  // namespace worldhold::formats
