#pragma once

#include "nbt.hpp"
#include "source.hpp"

namespace worldhold::formats {

/// Paints a Minecraft chunk of any version onto the column of sections at `column`, whose y is 0. After an error
/// nothing is painted. What it leaves behind goes into `notes`.
[[nodiscard]] Result<void> paint_anvil_chunk(const nbt::Tag& root, SectionPos column, Workbench& bench,
                                             ImportNotes& notes);

}  // namespace worldhold::formats
