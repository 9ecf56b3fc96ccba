#include "zones.hpp"

#include <fmt/core.h>
#include <fnmatch.h>
#include <toml++/toml.h>

#include <algorithm>
#include <map>

namespace worldhold::packs {
namespace {

/// A name stands for that file or that folder, even if it looks like a pattern.
void match(std::string pattern, const std::vector<std::string>& names, std::vector<std::uint32_t>& members) {
  const auto add_under = [&](const std::string& prefix, auto accept) {
    auto at = std::lower_bound(names.begin(), names.end(), prefix);
    for (; at != names.end() && at->starts_with(prefix); ++at) {
      if (accept(*at)) members.push_back(static_cast<std::uint32_t>(at - names.begin()));
    }
  };
  if (pattern.starts_with("./")) pattern.erase(0, 2);
  const std::size_t before = members.size();
  const auto exact = std::lower_bound(names.begin(), names.end(), pattern);
  if (exact != names.end() && *exact == pattern) members.push_back(static_cast<std::uint32_t>(exact - names.begin()));
  add_under(pattern.ends_with('/') ? pattern : pattern + '/', [](const std::string&) { return true; });
  const std::size_t wild = pattern.find_first_of("*?[");
  if (members.size() != before || wild == std::string::npos) return;

  // A star crosses slashes anyway, and "**/" has to match no folder at all too.
  for (std::size_t at = 0; (at = pattern.find("**/")) != std::string::npos;) pattern.erase(at + 1, 2);
  if (pattern.ends_with('/')) pattern += '*';
  add_under(pattern.substr(0, wild),
            [&](const std::string& name) { return fnmatch(pattern.c_str(), name.c_str(), 0) == 0; });
}

class ZoneReader {
 public:
  ZoneReader(const fs::path& file, const std::vector<std::string>& names, const Warn& warn)
      : file_(file), names_(names), warn_(warn) {}

  Result<std::vector<ZonePlan>> read(const toml::table& document) {
    std::vector<std::pair<std::string, const toml::node*>> listed;
    for (const auto& [key, node] : document) {
      if (key != "zones" || !node.is_table()) return wrong(node, "only [zones.NAME] tables belong here");
      for (const auto& [name, zone] : *node.as_table()) listed.emplace_back(name.str(), &zone);
    }
    std::stable_sort(listed.begin(), listed.end(),
                     [](const auto& a, const auto& b) { return a.second->source().begin < b.second->source().begin; });
    for (const auto& zone : listed) numbers_.emplace(zone.first, numbers_.size());

    std::vector<ZonePlan> zones;
    for (const auto& [name, node] : listed) {
      if (auto zone = read_zone(zones.emplace_back(ZonePlan{name}), *node); !zone) return fail(zone.error());
    }
    return zones;
  }

 private:
  Result<void> read_zone(ZonePlan& zone, const toml::node& node) const {
    if (!node.is_table()) return wrong(node, "a zone is a table, such as [zones.harbour]");
    for (const auto& [key, list] : *node.as_table()) {
      if (key != "assets" && key != "neighbours" && key != "neighbors") {
        return wrong(list, fmt::format("'{}' is unknown: a zone has 'assets' and 'neighbours'", key.str()));
      }
      if (!list.is_array()) return wrong(list, fmt::format("'{}' is a list of strings", key.str()));
      for (const toml::node& item : *list.as_array()) {
        if (auto added = add(zone, key == "assets", item); !added) return added;
      }
    }
    std::sort(zone.members.begin(), zone.members.end());
    zone.members.erase(std::unique(zone.members.begin(), zone.members.end()), zone.members.end());
    return {};
  }

  Result<void> add(ZonePlan& zone, bool is_asset, const toml::node& item) const {
    const auto text = item.value_exact<std::string>();
    if (!text) return wrong(item, "a string belongs here");
    if (is_asset) {
      const std::size_t before = zone.members.size();
      match(*text, names_, zone.members);
      if (zone.members.size() == before) warn_(wrong(item, fmt::format("no file matches '{}'", *text)).value().message);
      return {};
    }
    const auto neighbour = numbers_.find(*text);
    if (neighbour == numbers_.end()) return wrong(item, fmt::format("there is no zone '{}'", *text));
    zone.neighbours.push_back(neighbour->second);
    return {};
  }

  tl::unexpected<Error> wrong(const toml::node& node, std::string_view cause) const {
    return fail(Errc::invalid_argument, fmt::format("{}:{}: {}", file_.string(), node.source().begin.line, cause));
  }

  const fs::path& file_;
  const std::vector<std::string>& names_;
  const Warn& warn_;
  std::map<std::string, std::uint32_t> numbers_;
};

}  // namespace

Result<std::vector<ZonePlan>> read_zones(const fs::path& file, const std::vector<std::string>& names,
                                         const Warn& warn) {
  const auto text = read_file(file, 256 << 20);
  if (!text) return fail(text.error());
  try {
    return ZoneReader(file, names, warn).read(toml::parse(text_of(*text)));
  } catch (const toml::parse_error& error) {
    return fail(Errc::invalid_argument,
                fmt::format("{}:{}: {}", file.string(), error.source().begin.line, error.description()));
  }
}

std::vector<std::uint32_t> order_by_zone(const std::vector<ZonePlan>& zones, std::size_t count) {
  std::vector<std::uint32_t> order;
  std::vector<bool> placed(count);
  const auto place = [&](std::uint32_t index) {
    if (!placed[index]) order.push_back(index);
    placed[index] = true;
  };
  for (const ZonePlan& zone : zones) std::for_each(zone.members.begin(), zone.members.end(), place);
  for (std::uint32_t index = 0; index < count; ++index) place(index);
  return order;
}

}  // namespace worldhold::packs
