#include "environment.hpp"

#include <sodium.h>

namespace worldhold::world {

Environment::Environment(OpenOptions options) : options_(std::move(options)) {
  ensure(sodium_init() >= 0, "libsodium starts");
}

std::int64_t Environment::time_ms() const {
  if (manual()) return manual_time_ms_;
  return std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
}

std::uint64_t Environment::random() {
  if (manual()) return mix_bits(mix_bits(*options_.manual_seed) + ++draws_);
  std::uint64_t value = 0;
  randombytes_buf(&value, sizeof value);
  return value;
}

void Environment::log(std::string_view line) const {
  if (options_.log) options_.log(line);
}

}  // namespace worldhold::world
