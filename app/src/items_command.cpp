#include "commands.hpp"
#include "json.hpp"
#include "world_link.hpp"

namespace worldhold::app {
namespace {

constexpr const char* holder_help = "A player's name, or a chest's X,Y,Z";

void add_transfer(Command& items, const std::string& verb, const std::string& help, bool has_giver, bool has_taker) {
  Command& command = items.subcommand(verb, help);
  const auto& folder = command.argument("WORLD", "The world's folder");
  const std::string* from = has_giver ? &command.argument("FROM", holder_help) : nullptr;
  const std::string* to = has_taker ? &command.argument("TO", holder_help) : nullptr;
  const auto& kind = command.argument("KIND", has_giver ? "Such as coin, or id:N for a unique item" : "Such as coin");
  const auto& amount = command.arguments("AMOUNT", 0, "1 without it");
  const auto* data =
      has_giver ? nullptr : &command.option("--data", "TEXT", "Makes it one unique item, which carries this");
  const auto& key =
      command.option("--key", "TEXT", "Makes the command safe to repeat: a key takes effect once a holder");
  command.action([&, from, to, data]() -> Result<void> {
    const bool unique = from != nullptr && kind.starts_with("id:");
    if (amount.size() > (unique ? 0 : 1))
      return fail(Errc::invalid_argument, "a stack takes one AMOUNT, and a unique item none");
    AdminRequest request{"POST", "/admin/items/transfer", {{unique ? "id" : "kind", kind.substr(unique ? 3 : 0)}}};
    if (from != nullptr) request.query["from"] = *from;
    if (to != nullptr) request.query["to"] = *to;
    if (!amount.empty()) request.query["amount"] = amount[0];
    if (data != nullptr && *data) request.query["data"] = **data;
    if (key) request.query["key"] = *key;
    return call_world(folder, request).and_then(parse_json).map([](const Json& reply) {
      if (reply.at("repeated") == true)
        fmt::print(stderr, "That key has taken effect before, so nothing has changed\n");
    });
  });
}

void add_view(Command& items, const std::string& verb, const std::string& help, bool history) {
  Command& command = items.subcommand(verb, help);
  const auto& folder = command.argument("WORLD", "The world's folder");
  const auto& holder = command.argument("HOLDER", holder_help);
  const std::int64_t* limit = history ? &command.integer("--limit", 100, 1, 1'000'000, "How many to print") : nullptr;
  const auto& as_json = command.flag("--json", "Print one JSON list");
  command.action([&, limit] {
    const std::string entries = std::to_string(limit != nullptr ? *limit : 0);
    return call_world(folder, {"GET", "/admin/items", {{"holder", holder}, {"history", entries}}})
        .and_then(parse_json)
        .map([&](const Json& reply) {
          const Json& rows = reply.at(limit != nullptr ? "history" : "items");
          if (as_json) return fmt::print("{}\n", rows.dump());
          if (limit == nullptr) return print_rows(rows, {"kind", "amount", "id", "data"});
          print_rows(rows, {"time", "kind", "amount", "cause", "with", "id"});
        });
  });
}

}  // namespace

void add_items(Command& root) {
  Command& items = root.subcommand("items", "Give, take and trace items, of players online or not");
  add_transfer(items, "give", "Mint items", false, true);
  add_transfer(items, "take", "Burn items", true, false);
  add_transfer(items, "move", "Move items from one holder to another", true, true);
  add_view(items, "list", "Print what a player or a chest holds", false);
  add_view(items, "history", "Print a player's or a chest's transfers, newest first", true);
}

void add_audit(Command& root) {
  Command& command = root.subcommand("audit", "Prove that the items that exist are those minted, less those burned");
  const auto& folder = command.argument("WORLD", "The world's folder");
  const auto& as_json = command.flag("--json", "Print one JSON object");
  command.action([&]() -> Result<void> {
    const auto body = call_world(folder, {"GET", "/admin/audit"});
    auto report = body.and_then(parse_json);
    if (!report) return fail(report.error());
    const Json faults = report->at("faults");
    report->erase("faults");
    // As it came, since parsing would round a total beyond 64 bits.
    as_json ? fmt::print("{}\n", *body) : print_fields(*report);
    for (const Json& fault : faults) fmt::print(stderr, "{}\n", plain(fault));
    return faults.empty() ? Result<void>() : fail(Errc::corrupt, "the audit has failed");
  });
}

}  // namespace worldhold::app
