#include <fmt/core.h>
#include <cmath>
#include "blueprint.hpp"
#include "call.hpp"

namespace worldhold::rules {
namespace {

constexpr auto loading = Function::When::loading;

HandlerId add_handler(Call& call, Value function, const std::string& name) {
  lua_State* state = call.state;
  if (!lua_isfunction(state, function.index())) function.reject("a function");
  lua_Debug about;
  lua_pushvalue(state, function.index());
  lua_getinfo(state, ">S", &about);
  const std::string place = fmt::format("{}:{}", about.short_src, about.linedefined);
  std::vector<Blueprint::Handler>& handlers = call.vm.blueprint->handlers;
  handlers.push_back({{name + " at " + place}, place + ": "});
  luaL_getsubtable(state, LUA_REGISTRYINDEX, handlers_table);
  lua_pushvalue(state, function.index());
  lua_rawseti(state, -2, std::ssize(handlers));
  lua_pop(state, 1);
  return handlers.size() - 1;
}

template <class Map>
auto& new_entry(Call& call, Map& map) {
  const auto [entry, is_new] = map.try_emplace(call[1].string());
  if (!is_new) call.raise("'" + entry->first + "' is defined twice");
  return entry->second;
}

std::uint32_t colour_or(Value colour, std::uint32_t fallback) {
  const std::optional<std::uint32_t> rgb = colour.given() ? colour_in_name(colour.text()) : fallback;
  if (!rgb) colour.reject("a colour such as \"#ff9900\"");
  return *rgb;
}

void define_material(Call& call) {
  const Value options = call[2];
  options.allow_only({"color", "opacity", "solid", "liquid", "drops"});
  Material material{call[1].string(), default_traits(call[1].text())};
  MaterialTraits& traits = material.traits;
  traits.rgb = colour_or(options["color"], traits.rgb);
  traits.opacity = static_cast<std::uint8_t>(
      std::lround(std::clamp(options["opacity"].number_or(traits.opacity / 255.0), 0.0, 1.0) * 255));
  traits.liquid = options["liquid"].boolean_or(traits.liquid);
  traits.solid = options["solid"].boolean_or(traits.solid && !traits.liquid);
  Blueprint& blueprint = *call.vm.blueprint;
  if (const Value drops = options["drops"]; drops.given()) {
    blueprint.definitions.drops.emplace_back(material.name, drops.text());
    blueprint.items.emplace(drops.text());
  }
  blueprint.definitions.materials.push_back(std::move(material));
}

void read_fields(Value fields, EntityType& type) {
  fields.for_each_pair([&](const std::string& name, Value field) {
    field.allow_only({"min", "max", "step", "initial", "scope"});
    const double least = field["min"].number_or(0);
    const Value scope = field["scope"];
    type.fields.push_back(
        {name, least, field["max"].number_or(1), field["step"].number_or(1), field["initial"].number_or(least),
         scope.given() ? static_cast<Scope>(scope.choice({"public", "owner", "server"})) : Scope::everyone});
  });
}

void define_entity(Call& call) {
  const Value options = call[2];
  options.allow_only({"physics", "color", "width", "height", "range", "importance", "speed", "gravity", "fields",
                      "persistent", "client_paths", "think_every", "think", "contact"});
  EntityKind kind{{call[1].string()}};
  EntityType& type = kind.type;
  if (const Value physics = options["physics"]; physics.given())
    kind.physics = static_cast<Physics>(physics.choice({"gliding", "walking", "projectile"}));
  if (const Value range = options["range"]; range.given())
    type.range_m = static_cast<std::uint16_t>(range.integer(1, type_range_m_max));
  type.importance = options["importance"].number_or(type.importance);
  type.width_m = options["width"].number_or(type.width_m);
  type.height_m = options["height"].number_or(type.height_m);
  type.rgb = colour_or(options["color"], type.rgb);
  read_fields(options["fields"], type);
  kind.speed = options["speed"].number_or(kind.speed);
  kind.gravity = options["gravity"].number_or(kind.gravity);
  kind.persistent = options["persistent"].boolean_or(false);
  kind.client_paths = options["client_paths"].boolean_or(false);

  Blueprint::Behaviour behaviour;
  if (const Value think = options["think"]; think.given()) {
    behaviour.think = add_handler(call, think, type.name + " think");
    kind.think_seconds = std::max(options["think_every"].number_or(1), 0.001);
  }
  if (const Value contact = options["contact"]; contact.given()) {
    behaviour.contact = add_handler(call, contact, type.name + " contact");
    kind.touches = kind.physics != Physics::projectile;
  }
  if (const auto sound = check_type(type); !sound) call.raise(sound.error().message);
  call.vm.blueprint->definitions.kinds.push_back(std::move(kind));
  call.vm.blueprint->behaviours.push_back(behaviour);
}

void define_verb(Call& call, std::map<std::string, Verb, std::less<>>& verbs, const std::string& label) {
  if (call[1].text() == "use" && label == "action ")
    call.raise("the action 'use' is built in: hear of it with on(\"use\", ...)");
  Verb& verb = new_entry(call, verbs);
  call[2].for_each([&](Value declared) {
    static constexpr std::string_view types[] = {"number", "integer",  "boolean", "string",
                                                 "text",   "position", "player",  "entity"};
    std::string_view text = declared.text();
    const bool optional = text.ends_with('?');
    text.remove_suffix(optional ? 1 : 0);
    const std::size_t colon = text.find(':');
    const auto* type = std::find(std::begin(types), std::end(types), text.substr(text.find_last_of(": ") + 1));
    if (colon == std::string_view::npos || type == std::end(types)) {
      declared.reject(
          "\"name: type\", with the type number, integer, boolean, string, text, position, player or entity");
    }
    verb.parameters.push_back(
        {std::string(text.substr(0, colon)), static_cast<Parameter::Type>(type - types), optional});
  });
  verb.handler = add_handler(call, call[3], label + call[1].string());
}

constexpr Function defining[] = {
    {"define.material", "name: string, options?: MaterialOptions", "",
     "A material, which is an item too. One that the world has already keeps its looks.", define_material, loading},
    {"define.item", "name: string", "", "An item that is no material. Only defined items can be minted.",
     [](Call& call) {
       if (check_item({call[1].string()}) != Refusal::none) call[1].reject("one line of at most 64 bytes");
       call.vm.blueprint->items.emplace(call[1].text());
     },
     loading},
    {"define.ore", "material: string, options: OreOptions", "",
     "Veins in buried ground, which nobody can know of until they are laid bare.",
     [](Call& call) {
       const Value options = call[2];
       options.allow_only({"share", "within", "below"});
       const Value below = options["below"];
       call.vm.blueprint->definitions.ores.push_back(
           {call[1].string(), options["within"].string_or("stone"),
            static_cast<std::int32_t>(below.given() ? below.integer(-world_limit, world_limit) : world_limit),
            options["share"].number()});
     },
     loading},
    {"define.entity", "name: string, options: EntityOptions", "", "An entity type.", define_entity, loading},
    {"define.player", "fields: table<string,Field>", "",
     "Adds fields to the players' own type, `avatar`. They are saved every few seconds.",
     [](Call& call) { read_fields(call[1], call.vm.blueprint->definitions.kinds[avatar_type].type); }, loading},
    {"define.command", "name: string, parameters: string[], handler: Verb", "",
     "What a player types in chat after a slash. A parameter is `\"name: type\"`, with a `?` at the end if it may be "
     "left out. The types are "
     "number, integer, boolean, string, text (the rest of the line), position (`X,Y,Z`), player (a name) and entity.",
     [](Call& call) { define_verb(call, call.vm.blueprint->commands, "command "); }, loading},
    {"define.action", "name: string, parameters: string[], handler: Verb", "",
     "What a client asks for through its SDK. The parameters are a command's, but a player or an entity comes as the "
     "id that the client knows.",
     [](Call& call) { define_verb(call, call.vm.blueprint->actions, "action "); }, loading},
    {"define.timer", "name: string, handler: fun(data:any)", "", "What `timer.start` runs.",
     [](Call& call) {
       new_entry(call, call.vm.blueprint->timers) = add_handler(call, call[2], "timer " + call[1].string());
     },
     loading},
    {"define.reply", "name: string, handler: fun(status:integer,body:string,data:any)", "",
     "What hears the answer to `http.send`. With status 0 there was none, and the body says why.",
     [](Call& call) {
       new_entry(call, call.vm.blueprint->replies) = add_handler(call, call[2], "reply " + call[1].string());
     },
     loading},
    {"on", "event: Event, handler: function", "",
     "Adds a handler for `start()`, `join(player)`, `leave(player, name)`, `may_edit(player, pos, before, after)`, "
     "`edited(player, pos, before, after)`, `use(player, hit)` or `chat(player, text)`. An event's handlers share one "
     "transaction, "
     "an edit's with the edit. Returning `false, reason` refuses it.",
     [](Call& call) {
       const std::size_t event = call[1].choice({"start", "join", "leave", "may_edit", "edited", "use", "chat"});
       call.vm.blueprint->listeners[event].push_back(add_handler(call, call[2], call[1].string()));
     },
     loading},
};

}  // namespace

std::span<const Function> defining_functions() { return defining; }

}  // namespace worldhold::rules
