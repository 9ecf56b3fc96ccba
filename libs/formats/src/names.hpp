#pragma once

#include <tsl/robin_map.h>

#include <mutex>
#include <string>
#include <vector>

#include "worldhold/base/error.hpp"
#include "worldhold/base/hash_map.hpp"
#include "worldhold/voxel/material.hpp"

namespace worldhold::formats {

struct TextHash {
  using is_transparent = void;
  std::size_t operator()(std::string_view text) const { return std::hash<std::string_view>{}(text); }
};
using IdsByText = tsl::robin_map<std::string, MaterialId, TextHash, std::equal_to<>>;

/// The names that an import has met; air is the first. Any thread may add to it.
class NameList {
 public:
  NameList() = default;
  NameList(const NameList&) = delete;
  NameList& operator=(const NameList&) = delete;

  /// Every kind of air gives materials::air.
  [[nodiscard]] Result<MaterialId> id_of(std::string_view name);
  std::vector<std::string> all() const;

 private:
  mutable std::mutex mutex_;
  std::vector<std::string> names_{"air"};
  IdsByText ids_;
};

/// One thread's memory of a NameList, by whatever a file calls a material, so that a name is built only once.
class NameCache {
 public:
  explicit NameCache(NameList& list) : list_(list) {}

  template <class MakeName>
  [[nodiscard]] Result<MaterialId> id_of(std::string_view key, MakeName&& make_name) {
    if (const auto found = by_text_.find(key); found != by_text_.end()) return found->second;
    return list_.id_of(make_name()).map([&](MaterialId id) { return by_text_[std::string(key)] = id; });
  }
  template <class MakeName>
  [[nodiscard]] Result<MaterialId> id_of(std::uint32_t key, MakeName&& make_name) {
    if (const MaterialId* found = find_in(by_number_, key)) return *found;
    return list_.id_of(make_name()).map([&](MaterialId id) { return by_number_[key] = id; });
  }

 private:
  NameList& list_;
  IdsByText by_text_;
  HashMap<std::uint32_t, MaterialId> by_number_;
};

}  // namespace worldhold::formats
