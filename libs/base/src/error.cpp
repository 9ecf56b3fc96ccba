#include "worldhold/base/error.hpp"

#include <cstdio>
#include <cstdlib>

namespace worldhold {

void abort_on_bug(const char* what, const char* file, int line) {
  std::fprintf(stderr, "worldhold has a bug: expected that %s (%s:%d)\n", what, file, line);
  std::abort();
}

}  // namespace worldhold
