#pragma once

#include "view.hpp"

namespace worldhold::store {

/// Reads every page and every record that the view refers to.
Report check_view(const View& view);

/// Gives a store that nobody has open a new index and manifest, made from all the sound records in its files.
[[nodiscard]] Result<Report> rebuild(const std::filesystem::path& folder, const Options& options);

}  // namespace worldhold::store
