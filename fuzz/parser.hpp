#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace worldhold::fuzz {

/// Where a format has checksums or compression, the input is what lies inside them, so that mutations reach the parser.
struct Parser {
  std::vector<std::string> seeds;
  std::function<void(const std::string&)> run;
};
using Parsers = std::map<std::string, Parser>;

Parsers import_parsers();
Parsers packet_parsers();
Parsers storage_parsers();

}  // namespace worldhold::fuzz
