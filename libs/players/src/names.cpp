#include <fmt/core.h>

#include <clocale>
#include <cwctype>

#include "worldhold/model/limits.hpp"
#include "worldhold/model/text.hpp"
#include "worldhold/players/accounts.hpp"

namespace worldhold::players {

Result<std::string> name_key(std::string_view name) {
  // A locale of our own, so that the operator's cannot change which names are the same.
  static const locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  ensure(unicode != nullptr, "the C.UTF-8 locale exists");
  bool allowed = !name.empty() && name.size() <= player_name_bytes_max && name.front() != ' ' && name.back() != ' ' &&
                 name.find("  ") == std::string_view::npos;
  std::string key;
  while (const auto point = take_code_point(name)) {
    allowed = allowed && (iswalnum_l(*point, unicode) != 0 ||
                          std::u32string_view(U"_-. ").find(*point) != std::u32string_view::npos);
    // Through upper case, so that letters with two lower forms, such as the Greek sigma, meet.
    const auto folded = static_cast<std::uint32_t>(towlower_l(towupper_l(*point, unicode), unicode));
    key += folded < 0x80 ? std::string(1, static_cast<char>(folded)) : fmt::format("{{{:x}}}", folded);
  }
  if (allowed && name.empty()) return key;
  return fail(Errc::invalid_argument,
              fmt::format("a name takes 1 to {} bytes of letters, digits, '_', '-', '.' and single spaces between them",
                          player_name_bytes_max));
}

}  // namespace worldhold::players
