#pragma once

#include <string>
#include <vector>

#include "folder.hpp"
#include "worldhold/world/admin.hpp"

namespace worldhold::world {

/// A token that lasts until it is removed. Only its hash is kept.
struct KeptToken {
  std::string name;
  TokenScope scope = TokenScope::read;
  std::string hash;
};

inline constexpr std::string_view scope_names[] = {"read", "items", "all"};

Result<std::vector<KeptToken>> read_tokens(const Folder& folder);
/// Returns the token. Errc::conflict if the name is taken.
Result<std::string> add_token(const Folder& folder, const std::string& name, TokenScope scope);
[[nodiscard]] Result<void> remove_token(const Folder& folder, const std::string& name);

}  // namespace worldhold::world
