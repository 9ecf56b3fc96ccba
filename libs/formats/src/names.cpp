#include "names.hpp"

#include <algorithm>
#include <locale>

namespace worldhold::formats {
namespace {

bool is_air(std::string_view name) {
  const std::string_view kind = name.substr(0, name.find('['));
  return kind == "air" || kind == "minecraft:air" || kind == "minecraft:cave_air" || kind == "minecraft:void_air";
}

bool is_printable_utf8(std::string_view text) {
  const auto& utf8 = std::use_facet<std::codecvt<char16_t, char, std::mbstate_t>>(std::locale::classic());
  std::mbstate_t state{};
  return utf8.length(state, text.data(), text.data() + text.size(), text.size()) == std::ssize(text) &&
         std::none_of(text.begin(), text.end(), [](unsigned char letter) { return std::iscntrl(letter); });
}

}  // namespace

Result<MaterialId> NameList::id_of(std::string_view name) {
  if (is_air(name)) return materials::air;
  if (name.empty() || name.size() > material_name_bytes_max || !is_printable_utf8(name)) {
    return fail(Errc::corrupt, "a block's name is empty, not text, or longer than the limit of 512 bytes");
  }
  const std::lock_guard lock(mutex_);
  if (const auto found = ids_.find(name); found != ids_.end()) return found->second;
  if (names_.size() == as_generated) {
    return fail(Errc::invalid_argument, "it has more materials than the 65,535 that a world can hold");
  }
  names_.emplace_back(name);
  return ids_[names_.back()] = static_cast<MaterialId>(names_.size() - 1);
}

std::vector<std::string> NameList::all() const {
  const std::lock_guard lock(mutex_);
  return names_;
}

}  // namespace worldhold::formats
