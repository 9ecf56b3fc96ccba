#pragma once

#include "engine.hpp"

// Whole octants: out to a file, in from one, or away.
namespace worldhold::store {

[[nodiscard]] Result<std::uint64_t> write_octant(const View& view, Octant octant, const std::filesystem::path& file);
[[nodiscard]] Result<std::uint64_t> read_octant(Engine& engine, const std::filesystem::path& file);
[[nodiscard]] Result<std::uint64_t> erase_octant(Engine& engine, Octant octant);

}  // namespace worldhold::store
