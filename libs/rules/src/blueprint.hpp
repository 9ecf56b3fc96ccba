#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <string>
#include "worldhold/sim/game.hpp"

namespace worldhold::rules {

/// A handler's place in Blueprint::handlers, and from 1 in the registry's table of that name.
using HandlerId = std::size_t;
inline constexpr const char* handlers_table = "handlers";

enum class Event : std::uint8_t { start, join, leave, may_edit, edited, use, chat };

struct Parameter {
  enum class Type : std::uint8_t { number, integer, boolean, string, text, position, player, entity };
  std::string name;
  Type type = Type::string;
  bool optional = false;
};

/// A command or an action.
struct Verb {
  std::vector<Parameter> parameters;
  HandlerId handler = 0;
};

/// What a game declares while it loads.
struct Blueprint {
  struct Handler {
    HandlerCost cost;
    std::string place;  // "FILE:LINE: "
  };
  struct Behaviour {
    std::optional<HandlerId> think, contact;
  };

  Definitions definitions;
  std::vector<Behaviour> behaviours{1};  // By type.
  std::set<std::string, std::less<>> items;
  std::vector<Handler> handlers;
  std::array<std::vector<HandlerId>, value_of(Event::chat) + 1> listeners;
  std::map<std::string, Verb, std::less<>> commands, actions;
  std::map<std::string, HandlerId, std::less<>> timers, replies;
};

}  // namespace worldhold::rules
