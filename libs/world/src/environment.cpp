#include "environment.hpp"
#include "worldhold/world/times.hpp"

#include <sodium.h>

namespace worldhold::world {

Environment::Environment(OpenOptions options, bool in_cluster) : options_(std::move(options)), in_cluster_(in_cluster) {
  ensure(sodium_init() >= 0, "libsodium starts");
}

std::int64_t Environment::time_ms() const { return manual() ? manual_time_ms_.load() : time_now_ms(); }

std::int64_t Environment::steady_ms() const {
  return manual() ? time_ms() : std::chrono::steady_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
}

std::uint64_t Environment::random() {
  if (manual()) return mix_bits(mix_bits(*options_.manual_seed) + ++draws_);
  std::uint64_t value = 0;
  randombytes_buf(&value, sizeof value);
  return value;
}

std::string Environment::secret() {
  const std::array<std::uint64_t, 2> bits{random(), random()};
  return {reinterpret_cast<const char*>(bits.data()), sizeof bits};
}

void Environment::log(std::string_view line) const {
  if (options_.log) options_.log(line);
}

}  // namespace worldhold::world
