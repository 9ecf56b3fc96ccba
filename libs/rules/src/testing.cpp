#include "worldhold/rules/testing.hpp"
#include <fmt/core.h>
#include "call.hpp"
#include "json_values.hpp"
#include "library.hpp"

namespace worldhold::rules {

struct TestRun {
  TestStage& stage;
  std::vector<std::pair<std::string, int>> cases;  // Each with its function's place in the registry.
  std::vector<Errand> calls;
};

Result<void> run_for_test(Vm& vm, const Script& script) { return vm.tests->stage.run(script); }

namespace {

constexpr auto always = Function::When::always;

TestStage& stage_of(Call& call) {
  if (call.vm.loading) call.raise("it works only inside test.case");
  return call.vm.tests->stage;
}

template <class T>
T insist(Call& call, Result<T> result) {
  if (!result) call.raise(result.error().message);
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

void give_outcome(Call& call, const Result<void>& outcome) {
  call.give(outcome.has_value());
  if (!outcome) call.give(std::string_view(outcome.error().message));
}

void compare(Call& call) {
  const auto shown = [&](int argument) {
    if (lua_istable(call.state, call[argument].index()) || lua_type(call.state, call[argument].index()) == LUA_TSTRING)
      return call[argument].json();
    push_description(call.state, call[argument].index());
    return std::string(text_at(call.state, -1));
  };
  if (lua_rawequal(call.state, call[1].index(), call[2].index()) == 0 && shown(1) != shown(2))
    call.raise(fmt::format("expected {}, not {}", shown(2), shown(1)));
}

void edit_as(Call& call) {
  std::optional<MaterialId> material;
  const std::string name = call[3].string();
  insist(call, stage_of(call).run([&](Scene& scene) { material = scene.materials().find(name); }));
  if (!material) call[3].reject("the name of one of the world's materials");
  give_outcome(call, stage_of(call).edit(call[1].player(), call[2].voxel(), *material));
}

void act_as(Call& call) {
  std::vector<std::string> arguments;
  for (int argument = 3; argument <= call.argument_count(); ++argument) {
    push_description(call.state, argument);
    arguments.emplace_back(text_at(call.state, -1));
    lua_pop(call.state, 1);
  }
  give_outcome(call, stage_of(call).act(call[1].player(), call[2].string(), std::move(arguments)));
}

void look_at(Call& call) {
  const Handle player = call[1].player();
  Position gap = call[2].position() - Position{0, eye_height, 0};
  Position feet;
  insist(call, stage_of(call).run([&](Scene& scene) { feet = scene.entity(player).value_or(EntityInfo()).feet; }));
  gap = gap - feet;
  insist(
      call,
      stage_of(call).steer(
          player, look_along({static_cast<double>(gap.x), static_cast<double>(gap.y), static_cast<double>(gap.z)}), 0));
}

void walk(Call& call) {
  insist(call, stage_of(call).steer(call[1].player(), std::nullopt, INT8_MAX));
  stage_of(call).wait(call[2].number());
  insist(call, stage_of(call).steer(call[1].player(), std::nullopt, 0));
}

template <ItemVerb verb>
void use_chest(Call& call) {
  give_outcome(call, stage_of(call).use_items(call[1].player(), {.verb = verb,
                                                                 .container = call[2].voxel(),
                                                                 .items = {{call[3].string(), call[4].integer()}}}));
}

void answer_call(Call& call) {
  stage_of(call).wait(0.2);
  std::vector<Errand>& calls = call.vm.tests->calls;
  for (Errand& errand : stage_of(call).take_calls()) calls.push_back(std::move(errand));
  if (calls.empty()) call.raise("the game has made no call");
  const Errand errand = calls.front();
  calls.erase(calls.begin());
  if (!errand.reply_to.empty())
    stage_of(call).answer({errand.reply_to, errand.data, errand.actor,
                           static_cast<std::int32_t>(call[1].integer(0, 599)), call[2].string_or("")});
  call.give(std::string_view(errand.url));
  call.give(std::string_view(errand.body));
}

constexpr Function of_tests[] = {
    {"test.case", "name: string, body: function", "",
     "One test, in a new flat world. The body may call the rest of the API, each call being a transaction. It fails on "
     "an error, or if a handler of the game does.",
     [](Call& call) {
       if (!call.vm.loading) call.raise("one test cannot hold another");
       if (!lua_isfunction(call.state, call[2].index())) call[2].reject("a function");
       const std::string name = call.vm.where() + call[1].string();
       lua_pushvalue(call.state, 2);
       call.vm.tests->cases.emplace_back(name, luaL_ref(call.state, LUA_REGISTRYINDEX));
     },
     always},
    {"test.equal", "actual: any, expected: any", "", "Fails unless they are the same, tables by their contents.",
     compare, always},
    {"test.join", "name: string", "Entity", "Brings a player in.",
     [](Call& call) { call.give(insist(call, stage_of(call).join(call[1].string()))); }, always},
    {"test.leave", "player: Entity", "", "Takes it out.",
     [](Call& call) { insist(call, stage_of(call).leave(call[1].player())); }, always},
    {"test.edit", "player: Entity, pos: Position, material: string", "boolean, string?",
     "The player edits. Like the next three, it gives false and the reason if that is refused.", edit_as, always},
    {"test.act", "player: Entity, action: string, ...: any", "boolean, string?",
     "The player asks for an action, such as `use`.", act_as, always},
    {"test.deposit", "player: Entity, chest: Position, kind: string, amount: integer", "boolean, string?",
     "The player puts items into a chest.", use_chest<ItemVerb::deposit>, always},
    {"test.withdraw", "player: Entity, chest: Position, kind: string, amount: integer", "boolean, string?",
     "The player takes them out.", use_chest<ItemVerb::withdraw>, always},
    {"test.say", "player: Entity, text?: string", "string[]",
     "The player types a line, if one is given. Gives the chat that it has heard since the last call.",
     [](Call& call) {
       if (call[2].given()) insist(call, stage_of(call).say(call[1].player(), call[2].string()));
       const std::vector<std::string> lines = stage_of(call).take_chat(call[1].player());
       call.give(std::vector<std::string_view>(lines.begin(), lines.end()));
     },
     always},
    {"test.look_at", "player: Entity, pos: Position", "", "The player turns to it.", look_at, always},
    {"test.walk", "player: Entity, seconds: number", "", "The player runs ahead.", walk, always},
    {"test.wait", "seconds: number", "", "Lets the world's time pass, which takes far less of the real one.",
     [](Call& call) { stage_of(call).wait(call[1].number()); }, always},
    {"test.restart", "", "", "Stops the server, which puts every player out, and starts it again.",
     [](Call& call) { insist(call, stage_of(call).restart()); }, always},
    {"test.answer", "status: integer, body?: string", "string, string",
     "Answers the game's oldest HTTP call, and gives its URL and body. In a test any URL is allowed, and none is "
     "reached.",
     answer_call, always},
};

}  // namespace

std::span<const Function> testing_functions() { return of_tests; }

Result<void> run_tests(const Files& files, TestStage& stage,
                       const std::function<void(const std::string&, const std::string&)>& report) {
  TestRun run{stage};
  Vm vm(files);
  vm.tests = &run;
  for (const auto functions : game_functions()) bind(vm.state(), functions);
  bind(vm.state(), of_tests);
  auto loaded = vm.protect(loading_instructions_max, loading_bytes_max, [&] {
    for (const auto& [path, text] : files) {
      if (path.starts_with("tests/")) vm.run_file(path);
      lua_settop(vm.state(), 0);
    }
  });
  if (!loaded) return loaded;
  vm.loading = false;
  for (const auto& each : run.cases) {
    if (auto fresh = stage.reset(); !fresh) return fresh;
    run.calls.clear();
    const auto passed = vm.protect(loading_instructions_max, loading_bytes_max, [&] {
      lua_rawgeti(vm.state(), LUA_REGISTRYINDEX, each.second);
      lua_call(vm.state(), 0, 0);
    });
    const std::vector<std::string> faults = stage.take_faults();
    report(each.first, !faults.empty() ? faults.front() : passed ? "" : passed.error().message);
  }
  return {};
}

}  // namespace worldhold::rules
