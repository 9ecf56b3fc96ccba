#include "vm.hpp"
#include <fmt/core.h>
#include <cstdlib>
#include <ctime>
#include "library.hpp"

namespace worldhold::rules {
namespace {

constexpr int instructions_a_count = 200;
constexpr std::uint32_t counts_a_clock_reading = 32;
constexpr double handler_seconds_max = 2;
/// Passing them on takes one instruction however many there are.
constexpr int varargs_max = 4096;
/// Lua keeps shorter strings once, so whether one is allocated hangs on the collector.
constexpr std::size_t long_string_bytes = 128, string_header_bytes = 32;

}  // namespace

Vm::Vm(Files sources) : files(std::move(sources)) {
  state_ = lua_newstate(allocate, this);
  ensure(state_ != nullptr, "there is memory for a Lua state");
  *static_cast<Vm**>(lua_getextraspace(state_)) = this;
  lua_gc(state_, LUA_GCINC, 400, 0, 0);
  open_library(state_);
}

void* Vm::allocate(void* self, void* block, std::size_t old_size, std::size_t size) {
  Vm& vm = *static_cast<Vm*>(self);
  const std::size_t held = block == nullptr ? 0 : old_size;
  if (size == 0) {
    vm.bytes_ -= held;
    std::free(block);
    return nullptr;
  }
  // A refusal would give an error without a line, so up to a point it is left to the next instruction.
  if (size > held && vm.bytes_ + (size - held) > vm.settled_bytes_ + 4 * vm.bytes_max_) return nullptr;
  void* moved = std::realloc(block, size);
  if (moved == nullptr) return nullptr;
  vm.bytes_ += size - held;
  if (block == nullptr && old_size == LUA_TSTRING && size > long_string_bytes) {
    vm.work_ += size / 32;
    vm.made_long_string_ |= size > string_bytes_max + string_header_bytes;
  }
  if (size > held && (vm.made_long_string_ || vm.bytes_ > vm.settled_bytes_ + vm.bytes_max_) &&
      !std::exchange(vm.check_memory_, true)) {
    lua_sethook(vm.state_, on_count, LUA_MASKCOUNT, 1);
  }
  return moved;
}

void Vm::on_count(lua_State* state, lua_Debug* frame) {
  Vm& vm = of(state);
  if (!vm.spent_.empty()) vm.give_up({});
  if (vm.check_memory_) {
    if (vm.made_long_string_) vm.give_up("a string holds at most 64 KB");
    lua_gc(state, LUA_GCCOLLECT);
    vm.check_memory_ = false;
    lua_sethook(state, on_count, LUA_MASKCOUNT, instructions_a_count);
    if (vm.bytes_ > vm.settled_bytes_ + vm.bytes_max_)
      vm.give_up(fmt::format("it has spent its budget of {} MB of memory", vm.bytes_max_ >> 20));
    return vm.charge((vm.bytes_ - std::min(vm.bytes_, vm.settled_bytes_)) / 64);
  }
  if (lua_getlocal(state, frame, -varargs_max) != nullptr) vm.give_up("a function takes fewer than 4,096 arguments");
  if (++vm.counts_ % counts_a_clock_reading == 0) vm.check_clock();
  vm.charge(instructions_a_count);
}

// Comparing two long strings is one instruction, so a loop can be slow beyond all counting. Only such a handler meets
// this, and it may then replay otherwise.
void Vm::check_clock() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  const double seconds = static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
  if (counts_ == counts_a_clock_reading) started_ = seconds;
  if (!loading && tests == nullptr && seconds - started_ > handler_seconds_max) give_up("it has run for 2 s");
}

void Vm::overspend() { give_up(fmt::format("it has spent its budget of {} instructions", work_max_)); }

void Vm::give_up(const std::string& why) {
  if (spent_.empty()) spent_ = where() + why;
  push_text(state_, spent_);
  lua_error(state_);
  std::abort();
}

void Vm::raise(const std::string& message) {
  push_text(state_, where() + message);
  lua_error(state_);
  std::abort();
}

std::string Vm::where() const {
  lua_Debug frame;
  for (int level = 0; lua_getstack(state_, level, &frame) != 0; ++level) {
    lua_getinfo(state_, "Sl", &frame);
    if (frame.currentline > 0) return fmt::format("{}:{}: ", frame.short_src, frame.currentline);
  }
  return {};
}

int Vm::locate_error(lua_State* state) {
  push_description(state, 1);
  if (text_at(state, -1).find(".lua:") == std::string_view::npos)
    push_text(state, of(state).where().append(text_at(state, -1)));
  return 1;
}

Result<void> Vm::protect(std::uint64_t instructions, std::size_t bytes, void (*run)(void*), void* context) {
  work_ = counts_ = 0;
  work_max_ = instructions;
  bytes_max_ = bytes;
  made_long_string_ = check_memory_ = false;
  spent_.clear();
  lua_sethook(state_, on_count, LUA_MASKCOUNT, instructions_a_count);
  std::pair call{run, context};
  const lua_CFunction enter = [](lua_State* state) {
    const auto& erased = *static_cast<decltype(call)*>(lua_touserdata(state, 1));
    lua_pop(state, 1);
    erased.first(erased.second);
    return 0;
  };
  lua_pushcfunction(state_, locate_error);
  lua_pushcfunction(state_, enter);
  lua_pushlightuserdata(state_, &call);
  const int status = lua_pcall(state_, 1, 0, 1);
  Result<void> result;
  if (status == LUA_ERRMEM) spent_ = fmt::format("it has spent its budget of {} MB of memory", bytes_max_ >> 20);
  if (status != LUA_OK)
    result = fail(Errc::invalid_argument, spent_.empty() ? std::string(text_at(state_, -1)) : spent_);
  lua_settop(state_, 0);
  return result;
}

void Vm::settle() {
  lua_gc(state_, LUA_GCCOLLECT);
  settled_bytes_ = bytes_;
}

void Vm::run_file(const std::string& path) {
  const auto file = files.find(path);
  if (file == files.end()) raise(fmt::format("the game has no file {}", path));
  std::string_view text = file->second;
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
    raise(path + " is saved as UTF-16: save it as UTF-8");
  if (luaL_loadbufferx(state_, text.data(), text.size(), ("@" + path).c_str(), "t") != LUA_OK) lua_error(state_);
  lua_call(state_, 0, 1);
}

}  // namespace worldhold::rules
