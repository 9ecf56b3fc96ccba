#include <algorithm>
#include <charconv>

#include "worldhold/assets/format.hpp"

namespace worldhold::assets {

Result<void> check_name(std::string_view name) {
  if (name.size() > name_bytes_max) return fail(Errc::too_large, "the name is longer than 1,024 bytes");
  if (std::any_of(name.begin(), name.end(), [](unsigned char c) { return c < ' ' || c == '\\' || c == 0xff; })) {
    return fail(Errc::invalid_argument, "the name holds a backslash, a control character or bytes that are not UTF-8");
  }
  for (std::size_t start = 0; start <= name.size();) {
    const std::string_view part = name.substr(start, name.find('/', start) - start);
    if (part.empty() || part == "." || part == "..") {
      return fail(Errc::invalid_argument, "the name is not a plain path inside the folder");
    }
    start += part.size() + 1;
  }
  return {};
}

std::string to_hex(Bytes bytes) {
  static constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (const std::uint8_t byte : bytes) text += {digits[byte >> 4], digits[byte & 15]};
  return text;
}

bool from_hex(std::string_view text, MutableBytes out) {
  if (text.size() != out.size() * 2) return false;
  for (std::size_t i = 0; i < out.size(); ++i) {
    const char* const pair = text.data() + i * 2;
    if (std::from_chars(pair, pair + 2, out[i], 16).ptr != pair + 2) return false;
  }
  return true;
}

Result<PublicKey> parse_public_key(std::string_view text) {
  PublicKey key;
  if (from_hex(text, key)) return key;
  return fail(Errc::invalid_argument, "a public key is the 64 hexadecimal digits that `assets publish` prints");
}

std::string pack_path(std::uint64_t pack) {
  std::array<std::uint8_t, 8> bytes;
  save(bytes.data(), pack);
  return "packs/" + to_hex(bytes) + ".pack";
}

}  // namespace worldhold::assets
