#pragma once

#include <string>
#include <string_view>
#include <tl/expected.hpp>
#include <utility>

namespace worldhold {

enum class Errc {
  invalid_argument,
  not_found,
  denied,
  conflict,  // Someone else holds it, or changed it first.
  corrupt,
  too_new,
  too_large,
  io,
  disk_full,
  unavailable,  // Failing or overloaded for now; a later try may work.
};

/// The message is for the user: it names the cause and, where there is one, the fix.
struct Error {
  Errc code;
  std::string message;
};

template <class T>
using Result = tl::expected<T, Error>;

[[nodiscard]] inline tl::unexpected<Error> fail(Errc code, std::string message) {
  return tl::unexpected<Error>(Error{code, std::move(message)});
}

[[nodiscard]] inline tl::unexpected<Error> fail(Error error) { return tl::unexpected<Error>(std::move(error)); }

/// Passes an error on, with what was being done in front of its message.
[[nodiscard]] inline tl::unexpected<Error> fail(std::string_view context, const Error& cause) {
  return fail(cause.code, std::string(context) + ": " + cause.message);
}

[[noreturn]] void abort_on_bug(const char* what, const char* file, int line);

/// Guards against our own bugs, in release builds too. Bad input and bad disks get a Result instead.
inline void ensure(bool holds, const char* what, const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
  if (!holds) [[unlikely]] {
    abort_on_bug(what, file, line);
  }
}

}  // namespace worldhold
