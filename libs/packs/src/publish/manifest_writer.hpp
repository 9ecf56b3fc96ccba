#pragma once

#include "pack_set.hpp"
#include "published_folder.hpp"
#include "zones.hpp"

namespace worldhold::packs {

/// Stores the tree of pages over the sorted entries, and gives its top.
[[nodiscard]] Result<assets::Blob> write_pages(const std::vector<assets::Entry>& entries, BlobPacker& packer);

[[nodiscard]] Result<assets::Blob> write_zones(const std::vector<ZonePlan>& plans,
                                               const std::vector<assets::Entry>& entries, BlobPacker& packer);

Buffer encode_delta(const std::vector<assets::Entry>& before, const std::vector<assets::Entry>& after);

/// Stores the delta from `before`, and as many of that version's deltas as a client would load.
[[nodiscard]] Result<assets::Blob> write_history(PublishedFolder& folder, const assets::Root& before, Buffer delta,
                                                 BlobPacker& packer);

}  // namespace worldhold::packs
