#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace worldhold {

/// Takes one code point off the front of `text`. nullopt at its end, and where it is not well-formed UTF-8.
std::optional<char32_t> take_code_point(std::string_view& text);

/// Well-formed UTF-8 without control characters, so that it is one line wherever it is shown or stored.
bool is_plain_text(std::string_view text);

}  // namespace worldhold
