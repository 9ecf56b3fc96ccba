#include <fmt/format.h>
#include <set>
#include "api.hpp"

namespace worldhold::rules {
namespace {

struct TypeField {
  const char *name, *type, *help;
};

struct Type {
  const char *name, *help;
  const char* alias;  // Null for a table with fields.
  std::vector<TypeField> fields;
};

std::vector<Type> api_types() {
  return {
      {"Entity", "Names a player or another entity for good, so it may be stored.", "integer"},
      {"Holder", "A player, or the position of a chest.", "Entity|Position"},
      {"Verb", "The handler of a command or an action. Returning `false, reason` refuses it.",
       "fun(player: Entity, ...: any): boolean?, string?"},
      {"Role", "What an account may do.", R"("visitor"|"player"|"admin")"},
      {"Event", "What `on` takes.", R"("start"|"join"|"leave"|"may_edit"|"edited"|"use"|"chat")"},
      {"Position",
       "In metres, with y up. A voxel is found by rounding down. Directions and velocities have this form too.",
       nullptr,
       {{"x", "number", ""}, {"y", "number", ""}, {"z", "number", ""}}},
      {"Item",
       "A stack, or one unique item.",
       nullptr,
       {{"kind", "string", ""},
        {"amount?", "integer", ""},
        {"id?", "integer", "Of a unique item"},
        {"data?", "string", "Its own text, up to 1 KB"}}},
      {"Hit",
       "What a ray has met.",
       nullptr,
       {{"at", "Position", ""},
        {"distance", "number", ""},
        {"entity?", "Entity", ""},
        {"voxel?", "Position", "If it is no entity"},
        {"beside?", "Position", "The open voxel in front of that"}}},
      {"Claim",
       "Land that only its owner, its friends and admins can change.",
       nullptr,
       {{"owner", "Entity", ""}, {"from", "Position", ""}, {"to", "Position", ""}, {"friends", "Entity[]", ""}}},
      {"EntityInfo",
       "A copy of an entity's state.",
       nullptr,
       {{"type", "string", ""},
        {"position", "Position", "Its feet"},
        {"velocity", "Position", ""},
        {"facing", "Position", ""},
        {"on_ground", "boolean", ""},
        {"on_its_way", "boolean", "It follows a path"},
        {"owner?", "Entity", ""},
        {"vehicle?", "Entity", ""},
        {"riders", "Entity[]", ""},
        {"name?", "string", "Of a player"},
        {"role?", "Role", "Of a player"}}},
      {"Field",
       "A number that is kept as a count of steps. An entity's public fields take at most 256 bits together.",
       nullptr,
       {{"min?", "number", "0"},
        {"max?", "number", "1"},
        {"step?", "number", "1"},
        {"initial?", "number", "The least"},
        {"scope?", R"("public"|"owner"|"server")", "Who is told: all who see it, unless set"}}},
      {"EntityOptions",
       "The notes start with the default.",
       nullptr,
       {{"physics?", R"("gliding"|"walking"|"projectile")",
         "Gliding, which passes through everything. A walker collides with the land as a player does"},
        {"color?", "string", "Grey, for a client that has no model of it"},
        {"width?", "number", "0.6 m, for hits and contact"},
        {"height?", "number", "1.8 m"},
        {"range?", "integer", "The world's setting; up to 4,096 m"},
        {"importance?", "number", "1. It is sent as if it were so many times nearer, from 1/16 to 16"},
        {"speed?", "number", "4 m/s, for a walker"},
        {"gravity?", "number", "1, for a projectile"},
        {"fields?", "table<string,Field>", "None; up to 64"},
        {"persistent?", "boolean", "False. True: it outlasts a restart"},
        {"client_paths?", "boolean", "False. True: clients may search its paths, under audit"},
        {"think_every?", "number", "1 s"},
        {"think?", "fun(self:Entity)", "None. A walker thinks only within about 128 m of a player"},
        {"contact?", "fun(self:Entity,other:Entity?,voxel:Position?)",
         "None. For a projectile what it hits, and for the rest an overlapping player, once a second"}}},
      {"MaterialOptions",
       "How it looks and behaves.",
       nullptr,
       {{"color?", "string", R"(As "#rrggbb")"},
        {"opacity?", "number", "From 0 to 1"},
        {"solid?", "boolean", ""},
        {"liquid?", "boolean", ""},
        {"drops?", "string", R"(The item that digging it gives in place of itself; "" for none)"}}},
      {"OreOptions",
       "Where it lies.",
       nullptr,
       {{"share", "number", "Of the buried voxels"},
        {"within?", "string", "Stone, unless set"},
        {"below?", "integer", "A height"}}},
      {"Shape",
       "Voxels drawn as letters. A space leaves its voxel alone.",
       nullptr,
       {{"legend", "table<string,string>", "A material for each letter"},
        {"layers", "string[][]", "From the bottom up; in each, rows along z of letters along x"}}},
      {"Audience",
       "Who gets an event.",
       nullptr,
       {{"to?", "Entity", "One player"},
        {"at?", "Position", "Those who are sent the edits there"},
        {"radius?", "number", "With `at`: those so near to it"},
        {"reliable?", "boolean", "True, for up to 4 KB. False: it may be lost, and takes up to 256 bytes"}}},
      {"HttpOptions",
       "A call has 10 s, its answer at most 64 KB, and no redirect is followed.",
       nullptr,
       {{"method?", "string", "GET, or with a body POST"},
        {"headers?", "table<string,string>", ""},
        {"body?", "string", ""},
        {"reply?", "string", "A name that `define.reply` was given"},
        {"data?", "any", "Handed to that"}}},
  };
}

template <class Visit>
void for_each_function(const Visit& visit) {
  for (const auto functions : game_functions()) std::for_each(functions.begin(), functions.end(), visit);
  std::for_each(testing_functions().begin(), testing_functions().end(), visit);
}

std::vector<std::string_view> split_list(std::string_view list) {
  std::vector<std::string_view> parts;
  for (; !list.empty(); list.remove_prefix(std::min(parts.back().size() + 2, list.size())))
    parts.push_back(list.substr(0, list.find(", ")));
  return parts;
}

std::string group_of(const Function& function) {
  const std::string_view name = function.name;
  return std::string(name.substr(0, name.find('.')));
}

}  // namespace

std::string editor_stubs() {
  std::string out = "---@meta\n-- Worldhold's API, for editors. `worldhold api --stubs` prints this.\n";
  for (const Type& type : api_types()) {
    out += fmt::format("\n---{}\n---@{} {}{}{}\n", type.help, type.alias != nullptr ? "alias" : "class", type.name,
                       type.alias != nullptr ? " " : "", type.alias != nullptr ? type.alias : "");
    for (const TypeField& field : type.fields)
      out += fmt::format("---@field {} {}{}{}\n", field.name, field.type, *field.help != 0 ? " # " : "", field.help);
  }
  std::set<std::string> groups;
  for_each_function([&](const Function& function) {
    if (group_of(function) != function.name && groups.insert(group_of(function)).second)
      out += fmt::format("\n{} = {{}}\n", group_of(function));
    out += fmt::format("\n---{}\n", function.help);
    std::vector<std::string_view> names;
    for (const std::string_view parameter : split_list(function.parameters)) {
      const std::size_t colon = parameter.find(':');
      out += fmt::format("---@param {}{}\n", parameter.substr(0, colon), parameter.substr(colon + 1));
      names.push_back(parameter.substr(0, parameter.find_first_of("?:")));
    }
    for (const std::string_view result : split_list(function.results)) out += fmt::format("---@return {}\n", result);
    out += fmt::format("function {}({}) end\n", function.name, fmt::join(names, ", "));
  });
  return out;
}

std::string api_reference() {
  std::string out =
      "# The Lua API\n\n`worldhold api` prints this page. [Writing a game](rules.md) explains how the parts work "
      "together.\n";
  std::string group;
  for_each_function([&](const Function& function) {
    if (std::exchange(group, group_of(function)) != group_of(function)) out += fmt::format("\n## {}\n\n", group);
    out += fmt::format("- `{}({}){}{}`  \n  {}\n", function.name, function.parameters,
                       *function.results != 0 ? ": " : "", function.results, function.help);
  });
  out += "\n## Types\n";
  for (const Type& type : api_types()) {
    out +=
        fmt::format("\n**{}**{}. {}\n{}", type.name, type.alias != nullptr ? fmt::format(" is `{}`", type.alias) : "",
                    type.help, type.fields.empty() ? "" : "\n");
    for (const TypeField& field : type.fields)
      out += fmt::format("- `{}: {}`{}{}\n", field.name, field.type, *field.help != 0 ? " " : "", field.help);
  }
  return out;
}

}  // namespace worldhold::rules
