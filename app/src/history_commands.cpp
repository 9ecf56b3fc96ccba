#include <fmt/format.h>

#include "commands.hpp"
#include "json.hpp"
#include "world_link.hpp"
#include "worldhold/world/times.hpp"

namespace worldhold::app {
namespace {

/// The options that choose events.
class FilterOptions {
 public:
  FilterOptions(Command& command, const std::string& rollback_option, const std::string& rollback_help)
      : options_{{"player", &command.option("--player", "NAME", "Only what this avatar has done")},
                 {"box", &command.option("--box", "X,Y,Z:X,Y,Z", "Only in this box")},
                 {"since",
                  &command.option("--since", "TIME", "Such as 2h, yesterday, '2026-12-31 18:00' or 2026-12-31T18:00Z")},
                 {"until", &command.option("--until", "TIME", "Likewise")},
                 {"action", &command.option(
                                "--action", "ACTION",
                                "dig, place, take or put; or a cause: player, rules, admin, fill, import or rollback")},
                 {"rollback", &command.option(rollback_option, "N", rollback_help)}} {}

  Result<AdminRequest> request(const char* method, const char* path) const {
    AdminRequest request{method, path};
    for (const auto& [name, value] : options_) {
      if (*value) request.query[name] = **value;
    }
    // A time without a zone is the user's, which need not be the server's. A duration goes by the server's clock.
    const std::int64_t now = time_now_ms();
    for (auto& [name, text] : request.query) {
      if ((name != "since" && name != "until") || parse_seconds(text)) continue;
      const auto time = parse_time(text, now);
      if (!time) return fail("--" + name, time.error());
      text = format_instant(*time);
    }
    return request;
  }

 private:
  std::map<std::string, const std::optional<std::string>*> options_;
};

/// A spreadsheet takes text that starts like a formula for one, quotes or not.
std::string csv_cell(const Json& value) {
  if (!value.is_string()) return plain(value);
  std::string text = value.get<std::string>(), cell = "\"";
  if (text.find_first_of("=+-@\t\r") == 0) cell += '\'';
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

void print_csv(const Json& events) {
  constexpr const char* fields[] = {"time", "player", "cause", "action", "voxels", "before", "after", "item", "amount"};
  fmt::print("{},x,y,z\r\n", fmt::join(fields, ","));
  for (const Json& event : events) {
    for (const char* field : fields) fmt::print("{},", csv_cell(event.value(field, Json())));
    fmt::print("{}\r\n", plain(event.at("position")));
  }
}

void print_events(const Json& events) {
  for (const Json& event : events) {
    const auto field = [&](const char* name) { return plain(event.value(name, Json())); };
    const std::string who = event.contains("rollback") ? "(rollback " + field("rollback") + ")" : field("player");
    const std::string what = event.contains("item")
                                 ? fmt::format("{:+} {}", event.at("amount").get<std::int64_t>(), field("item"))
                             : event.contains("before") ? field("before") + " > " + field("after")
                                                        : field("after");
    fmt::print("{}\t{}\t{}\t{}\t{}\t{}\n", field("time"), who.empty() ? "-" : who, field("cause"), field("action"),
               field(event.contains("box") ? "box" : "position"), what);
  }
}

void print_report(const Json& report, bool applied) {
  if (report.at("changes") == 0) return fmt::print("Nothing in the history matches\n");
  fmt::print("{} {} voxels within {}, and {} {} that others have changed since\n",
             applied ? "Restored" : "Would restore", plain(report.at("voxels")), plain(report.at("box")),
             applied ? "spared" : "spare", plain(report.at("spared")));
  for (const Json& item : report.at("items")) {
    fmt::print("{}: {} taken back {}, returned {}, missing {}\n", plain(item.at("player")), plain(item.at("kind")),
               plain(item.at("taken")), plain(item.at("returned")), plain(item.at("missing")));
    for (const Json& trade : item.at("traded_on"))
      fmt::print("  {} went to {} at {}\n", plain(trade.at("amount")), plain(trade.at("to")), plain(trade.at("time")));
  }
  if (applied) return fmt::print("This is rollback {0}; --undo {0} takes it back\n", plain(report.at("rollback")));
  fmt::print("Nothing has changed: add --apply to do it\n");
}

}  // namespace

void add_history(Command& root) {
  Command& command = root.subcommand("history", "Print who has changed what, newest first");
  const auto& folder = command.argument("WORLD", "The world's folder");
  const FilterOptions filter(command, "--rollback", "Only what that rollback has done");
  const auto& limit = command.integer("--limit", 100'000, 1, 1'000'000, "At most that many");
  const auto& as_json = command.flag("--json", "Print one JSON list");
  const auto& as_csv = command.flag("--csv", "Print it for a spreadsheet");
  command.action([&, filter] {
    return filter.request("GET", "/admin/history")
        .and_then([&](AdminRequest request) {
          request.query["limit"] = std::to_string(limit);
          return call_world(folder, request);
        })
        .and_then(parse_json)
        .map([&](const Json& found) {
          const Json& events = found.at("events");
          as_json ? fmt::print("{}\n", events.dump()) : as_csv ? print_csv(events) : print_events(events);
          if (found.at("more") == true) print_note("There is more: raise --limit, or go on with --until");
        });
  });
}

void add_rollback(Command& root) {
  Command& command =
      root.subcommand("rollback", "Take changes back, with their loot; without --apply it only says what it would do");
  const auto& folder = command.argument("WORLD", "The world's folder");
  const FilterOptions filter(command, "--undo", "Take that rollback back");
  const auto& apply = command.flag("--apply", "Do it");
  const auto& list = command.flag("--list", "Print the earlier rollbacks");
  const auto& as_json = command.flag("--json", "Print JSON");
  command.action([&, filter] {
    return filter.request("POST", "/admin/rollbacks")
        .and_then([&](AdminRequest request) {
          request.query["apply"] = apply ? "true" : "false";
          return call_world(folder, list ? AdminRequest{"GET", request.path} : request);
        })
        .and_then(parse_json)
        .map([&](const Json& answer) {
          if (as_json) return fmt::print("{}\n", answer.dump());
          list ? print_rows(answer, {"rollback", "time", "filter"}) : print_report(answer, apply);
        });
  });
}

}  // namespace worldhold::app
