#pragma once

#include <filesystem>
#include <memory>

#include "worldhold/assets/request.hpp"

namespace worldhold::packs {

/// A receiver that writes each asset to the file of its name under `folder`, which is made if need be. A file appears
/// whole or not at all, one that is already right is left untouched, and no link inside the folder is followed.
[[nodiscard]] Result<std::shared_ptr<assets::Receiver>> write_to_folder(const std::filesystem::path& folder,
                                                                        std::function<void(const Error&)> on_failure);

}  // namespace worldhold::packs
