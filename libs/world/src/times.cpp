#include <cctz/time_zone.h>
#include <fmt/format.h>
#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>

#include "spelling.hpp"
#include "worldhold/world/times.hpp"

namespace worldhold {
namespace {

using world::without_blanks;
using Moment = std::chrono::time_point<std::chrono::system_clock, std::chrono::milliseconds>;

std::optional<std::uint32_t> seconds_in_unit(std::string_view word) {
  constexpr std::pair<std::string_view, std::uint32_t> units[] = {
      {"seconds", 1},        {"secs", 1},           {"minutes", 60},    {"mins", 60},
      {"hours", 3600},       {"hrs", 3600},         {"days", 86'400},   {"weeks", 604'800},
      {"months", 2'592'000}, {"years", 31'536'000}, {"yrs", 31'536'000}};
  for (const auto& [name, seconds] : units) {
    if (!word.empty() && name.starts_with(word)) return seconds;
  }
  return std::nullopt;
}

std::optional<cctz::time_zone> zone_named(std::string name) {
  const std::string lower = lower_case(name);
  if (name.empty()) return cctz::local_time_zone();
  if (lower == "z" || lower == "utc" || lower == "gmt") return cctz::utc_time_zone();
  if (lower.starts_with("utc") || lower.starts_with("gmt")) name.erase(0, 3);
  if (name[0] == '+' || name[0] == '-') {
    if (name.size() == 2 || name.find(':') == 2) name.insert(1, "0");
    Moment midnight;
    if (!cctz::parse("%Ez", name, cctz::utc_time_zone(), &midnight)) return std::nullopt;
    return cctz::fixed_time_zone(-std::chrono::duration_cast<std::chrono::seconds>(midnight.time_since_epoch()));
  }
  // The name becomes a path.
  cctz::time_zone zone;
  const bool is_name = name[0] != '/' && name.find_first_of(".:") == std::string::npos;
  return is_name && cctz::load_time_zone(name, &zone) ? std::optional(zone) : std::nullopt;
}

/// The date and time as written, read as if in UTC.
std::optional<Moment> wall_clock(std::string text, cctz::civil_day today) {
  std::replace_if(
      text.begin(), text.end(), [](char letter) { return letter == 'T' || letter == 't'; }, ' ');
  std::replace(text.begin(), text.end(), '/', '-');
  if (text.find('-') == std::string::npos)
    text = fmt::format("{}-{}-{} {}", today.year(), today.month(), today.day(), text);
  for (const char* format : {"%E4Y-%m-%d %H:%M:%E*S", "%E4Y-%m-%d %H:%M", "%E4Y-%m-%d"}) {
    if (Moment read; cctz::parse(format, text, cctz::utc_time_zone(), &read)) return read;
  }
  return std::nullopt;
}

/// Where the zone begins: at a letter other than the T between the date and the time, or at a sign after the time.
std::size_t zone_start(std::string_view text) {
  const auto is_digit = [&](std::size_t at) { return at < text.size() && text[at] >= '0' && text[at] <= '9'; };
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool is_sign = text[at] == '+' || (text[at] == '-' && (text.find(':') < at || text.find(' ') < at));
    const bool joins = (text[at] == 'T' || text[at] == 't') && is_digit(at + 1);
    if (is_sign || (std::isalpha(static_cast<unsigned char>(text[at])) != 0 && !joins)) return at;
  }
  return text.size();
}

}  // namespace

Result<std::uint64_t> parse_seconds(std::string_view text) {
  const auto wrong =
      fail(Errc::invalid_argument, fmt::format("'{:.80}' is not a duration such as 30m, 2h or 7d", text));
  std::string plain = lower_case(without_blanks(text));
  std::erase(plain, ' ');
  double seconds = 0;
  for (std::string_view rest = plain; !rest.empty();) {
    double count = 0;
    const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), count, std::chars_format::fixed);
    rest.remove_prefix(end - rest.data());
    const std::string_view word = rest.substr(0, rest.find_first_of("0123456789"));
    const auto unit = seconds_in_unit(word);
    if (error != std::errc() || !(count >= 0 && count <= UINT32_MAX) || !unit) return wrong;
    seconds += count * *unit;
    rest.remove_prefix(word.size());
  }
  return seconds >= 1 ? Result<std::uint64_t>(std::llround(std::min(seconds, 1e15))) : wrong;
}

Result<std::int64_t> parse_time(std::string_view typed, std::int64_t now_ms) {
  const std::string_view text = without_blanks(typed);
  const auto wrong = [&](std::string_view why) {
    return fail(Errc::invalid_argument, fmt::format("'{:.80}' {}", text, why));
  };
  std::string lower = lower_case(text);
  if (lower == "now") return now_ms;
  if (lower.ends_with("ago")) lower.resize(lower.size() - 3);
  if (const auto seconds = parse_seconds(lower))
    return std::max<std::int64_t>(0, now_ms - static_cast<std::int64_t>(*seconds) * 1000);

  const std::string_view day = lower.starts_with("today") ? "today" : lower.starts_with("yesterday") ? "yesterday" : "";
  const std::string_view rest = without_blanks(text.substr(day.size()));
  const std::string_view clock = without_blanks(rest.substr(0, zone_start(rest)));
  const std::string zone_name(without_blanks(rest.substr(zone_start(rest))));
  const auto zone = zone_named(zone_name);
  const cctz::civil_day today(
      cctz::convert(Moment(std::chrono::milliseconds(now_ms)), zone.value_or(cctz::utc_time_zone())));
  const auto wall =
      wall_clock(std::string(clock.empty() && !day.empty() ? "00:00" : clock), today - (day == "yesterday" ? 1 : 0));
  if (!wall || (clock.empty() && day.empty()))
    return wrong("is not a time such as 2h, 18:00, 2026-12-31 18:00 or 2026-12-31T18:00:00+01:00");
  if (!zone) return wrong("has no zone that is known here: write it as UTC, +01:00 or Europe/Berlin");
  const cctz::time_zone::civil_lookup found = zone->lookup(cctz::convert(*wall, cctz::utc_time_zone()));
  if (found.kind == found.SKIPPED) return wrong("never was, since the clocks went forward then");
  if (found.kind == found.REPEATED)
    return wrong("came twice, since the clocks went back then: add an offset such as +01:00");
  return std::max<std::int64_t>(0,
                                found.pre.time_since_epoch().count() * 1000 + wall->time_since_epoch().count() % 1000);
}

std::string format_instant(std::int64_t time_ms) {
  const cctz::civil_second at = cctz::civil_second(1970, 1, 1) + time_ms / 1000;
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}Z", at.year(), at.month(), at.day(), at.hour(),
                     at.minute(), at.second(), time_ms % 1000);
}

std::int64_t time_now_ms() {
  return std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
}

}  // namespace worldhold
