#include <chrono>
#include "arguments.hpp"
#include "call.hpp"
#include "freezer.hpp"
#include "json_values.hpp"
#include "worldhold/base/fields.hpp"

namespace worldhold::rules {
namespace {

/// Turns what happens into calls of a game's Lua handlers.
class LuaGame final : public Game {
 public:
  LuaGame(Bytes source, Files files) : source_(source.begin(), source.end()), vm_(std::move(files)) {}

  Result<void> load() {
    lua_State* state = vm_.state();
    vm_.blueprint = &blueprint_;
    for (const auto functions : game_functions()) bind(state, functions);
    auto loaded = vm_.protect(loading_instructions_max, loading_bytes_max, [&] {
      vm_.run_file("main.lua");
      luaL_getsubtable(state, LUA_REGISTRYINDEX, handlers_table);
      freezer_.freeze(state, -1);
      handlers_ = luaL_ref(state, LUA_REGISTRYINDEX);
    });
    vm_.loading = false;
    vm_.settle();
    return loaded;
  }

  const Definitions& definitions() const override { return blueprint_.definitions; }
  Buffer source() const override { return source_; }

  std::vector<HandlerCost> costs() const override {
    std::map<std::string, HandlerCost> by_name;
    for (const Blueprint::Handler& handler : blueprint_.handlers) {
      HandlerCost& sum = by_name[handler.cost.name];
      sum = {handler.cost.name, sum.runs + handler.cost.runs, sum.failures + handler.cost.failures,
             sum.seconds + handler.cost.seconds};
    }
    std::vector<HandlerCost> costs;
    costs.reserve(by_name.size());
    for (const auto& [name, cost] : by_name) costs.push_back(cost);
    return costs;
  }

  void handle(Scene& scene, const Happening& happening) override {
    vm_.scene = &scene;
    std::visit([this](const auto& what) { on(what); }, happening);
    vm_.scene = nullptr;
  }

 private:
  Scene& scene() const { return *vm_.scene; }

  /// `push_all` pushes the handler's arguments, or stops the scene.
  template <class Push>
  void run(HandlerId id, const Push& push_all) {
    if (scene().stopped()) return;
    lua_State* state = vm_.state();
    const auto start = std::chrono::steady_clock::now();
    const std::uint64_t work_before = scene().work();
    const auto ran = vm_.protect(handler_instructions_max, handler_bytes_max, [&] {
      lua_rawgeti(state, LUA_REGISTRYINDEX, handlers_);
      lua_rawgeti(state, 1, static_cast<lua_Integer>(id) + 1);
      push_all(state);
      if (scene().stopped()) return;
      lua_call(state, lua_gettop(state) - 2, 2);
      if (lua_isboolean(state, 2) && lua_toboolean(state, 2) == 0)
        scene().refuse(lua_type(state, 3) == LUA_TSTRING ? std::string(text_at(state, 3)) : "");
    });
    scene().charge(vm_.work() - std::min(vm_.work(), scene().work() - work_before));

    Blueprint::Handler& handler = blueprint_.handlers[id];
    if (!ran && !scene().stopped()) {
      const std::string& message = ran.error().message;
      scene().fail(message.find(".lua:") == std::string::npos ? handler.place + message : message);
    }
    if (const char* local = freezer_.restore_locals()) {
      scene().fail(handler.place + "this handler has changed '" + local +
                   "', a local of its file. Keep what has to last in `store`, or in an entity's fields");
    }
    ++handler.cost.runs;
    handler.cost.failures += scene().failed() ? 1 : 0;
    handler.cost.seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  template <class... Arguments>
  void call(HandlerId id, const Arguments&... arguments) {
    run(id, [&]([[maybe_unused]] lua_State* state) { (push(state, arguments), ...); });
  }

  template <class... Arguments>
  void tell(Event event, const Arguments&... arguments) {
    for (const HandlerId id : blueprint_.listeners[value_of(event)]) call(id, arguments...);
  }

  void on(const happening::Started&) { tell(Event::start); }
  void on(const happening::Joined& joined) { tell(Event::join, joined.player); }
  void on(const happening::Left& left) { tell(Event::leave, left.player, std::string_view(left.name)); }
  void on(const happening::Chatted& line) { tell(Event::chat, line.player, std::string_view(line.text)); }

  void on(const happening::Edit& edit) {
    const auto name = [this](MaterialId id) { return std::string_view(scene().materials()[id].name); };
    tell(edit.made ? Event::edited : Event::may_edit, edit.player, edit.pos, name(edit.before), name(edit.after));
  }

  void on(const happening::Thought& thought) {
    if (const auto handler = blueprint_.behaviours[thought.type].think) call(*handler, thought.entity);
  }

  void on(const happening::Contact& contact) {
    if (const auto handler = blueprint_.behaviours[contact.type].contact) {
      call(*handler, contact.entity, contact.other,
           contact.other == Handle{} ? std::optional(contact.voxel) : std::nullopt);
    }
  }

  void on(const happening::TimerFired& timer) {
    const auto handler = blueprint_.timers.find(timer.name);
    if (handler == blueprint_.timers.end()) return scene().fail("the timer '" + timer.name + "' is no longer defined");
    run(handler->second, [&](lua_State* state) { push_json(state, timer.data); });
  }

  void on(const WebReply& reply) {
    const auto handler = blueprint_.replies.find(reply.reply_to);
    if (handler == blueprint_.replies.end())
      return scene().fail("the reply '" + reply.reply_to + "' is no longer defined");
    run(handler->second, [&](lua_State* state) {
      push(state, std::int64_t{reply.status});
      push_text(state, reply.body);
      push_json(state, reply.data);
    });
  }

  void on(const happening::Acted& acted) {
    if (!acted.typed && acted.name == "use")
      return tell(Event::use, acted.player, scene().cast_as_seen(std::min(scene().reach_metres(), 256U)));
    const auto& verbs = acted.typed ? blueprint_.commands : blueprint_.actions;
    const auto verb = verbs.find(acted.name);
    if (verb != verbs.end()) {
      return run(verb->second.handler, [&](lua_State* state) {
        push(state, acted.player);
        if (const auto pushed = push_arguments(state, scene(), verb->second, acted); !pushed)
          scene().refuse(pushed.error().message);
      });
    }
    if (!acted.typed) return scene().refuse("the game has no such action");
    if (acted.name != "help") return scene().refuse("there is no such command; /help lists them");
    for (const auto& [name, command] : verbs) scene().tell(acted.player, usage_of(name, command, true));
  }

  Buffer source_;
  Blueprint blueprint_;
  Vm vm_;
  Freezer freezer_;
  int handlers_ = LUA_NOREF;
};

}  // namespace

Result<std::unique_ptr<Game>> load_game(Bytes source) {
  const auto files = from_bytes<std::vector<std::pair<std::string, std::string>>>(source);
  if (!files || files->empty()) return fail(Errc::invalid_argument, "it has no Lua files; a game starts with main.lua");
  auto game = std::make_unique<LuaGame>(source, Files(files->begin(), files->end()));
  return game->load().map([&]() -> std::unique_ptr<Game> { return std::move(game); });
}

}  // namespace worldhold::rules
