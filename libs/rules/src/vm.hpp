#pragma once

#include <lauxlib.h>
#include <lua.h>
#include <functional>
#include "worldhold/rules/rules.hpp"
#include "worldhold/sim/scene.hpp"

namespace worldhold::rules {

struct Blueprint;
struct TestRun;

inline constexpr std::uint64_t handler_instructions_max = 2'000'000, loading_instructions_max = 200'000'000;
inline constexpr std::size_t handler_bytes_max = 16 << 20, loading_bytes_max = 128 << 20, string_bytes_max = 64 << 10;

/// A Lua state that can reach nothing outside itself, and that stops at a budget of instructions and of memory.
class Vm {
 public:
  explicit Vm(Files sources);
  Vm(const Vm&) = delete;
  Vm& operator=(const Vm&) = delete;
  ~Vm() { lua_close(state_); }

  static Vm& of(lua_State* state) { return **static_cast<Vm**>(lua_getextraspace(state)); }
  lua_State* state() const { return state_; }

  /// Runs `task` under a budget, and catches its Lua errors. The memory is counted from the last call of settle().
  template <class Work>
  [[nodiscard]] Result<void> protect(std::uint64_t instructions, std::size_t bytes, Work&& task) {
    return protect(
        instructions, bytes, [](void* erased) { (*static_cast<std::remove_reference_t<Work>*>(erased))(); }, &task);
  }
  /// Collects all garbage, and takes what is left as the baseline.
  void settle();
  /// Runs a file, and pushes what it returns.
  void run_file(const std::string& path);

  /// For work outside the interpreter, in instructions.
  void charge(std::uint64_t amount) {
    if ((work_ += amount) > work_max_) overspend();
  }
  std::uint64_t work() const { return work_; }
  std::uint64_t work_left() const { return work_max_ - std::min(work_, work_max_); }
  /// Whether the running code may not go on, whatever it catches.
  bool doomed() const { return !spent_.empty() || (scene != nullptr && scene->stopped()); }
  /// Throws a Lua error that starts with the file and the line.
  [[noreturn]] void raise(const std::string& message);
  /// "FILE:LINE: " of the innermost Lua function.
  std::string where() const;

  const Files files;
  Scene* scene = nullptr;          // While a handler runs.
  Blueprint* blueprint = nullptr;  // Of the game; null in its tests.
  TestRun* tests = nullptr;
  bool loading = true;
  std::pair<const void*, MaterialId> last_material{};  // By the address of its name.

 private:
  static void* allocate(void* self, void* block, std::size_t old_size, std::size_t size);
  static void on_count(lua_State* state, lua_Debug* frame);
  static int locate_error(lua_State* state);
  Result<void> protect(std::uint64_t instructions, std::size_t bytes, void (*run)(void*), void* context);
  void check_clock();
  [[noreturn]] void overspend();
  [[noreturn]] void give_up(const std::string& why);

  std::uint64_t work_ = 0, work_max_ = UINT64_MAX;
  std::uint32_t counts_ = 0;
  double started_ = 0;
  std::size_t bytes_ = 0, settled_bytes_ = 0, bytes_max_ = loading_bytes_max;
  bool made_long_string_ = false, check_memory_ = false;
  std::string spent_;  // The error that a spent budget raises from now on.
  lua_State* state_ = nullptr;
};

inline std::string_view text_at(lua_State* state, int index) {
  std::size_t size = 0;
  const char* text = lua_tolstring(state, index, &size);
  return {text, size};
}

inline void push_text(lua_State* state, std::string_view text) { lua_pushlstring(state, text.data(), text.size()); }

}  // namespace worldhold::rules
