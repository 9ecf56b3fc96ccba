#pragma once

#include <string>

namespace worldhold::sdk {

inline std::string text_or_empty(const char* text) { return text == nullptr ? "" : text; }

}  // namespace worldhold::sdk
