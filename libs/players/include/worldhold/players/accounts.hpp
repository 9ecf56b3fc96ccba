#pragma once

#include "worldhold/model/commands.hpp"
#include "worldhold/players/shards.hpp"

namespace worldhold::players {

inline constexpr std::size_t secret_bytes_min = 16, secret_bytes_max = 256;

/// What a simulation replaces, so that its runs repeat.
struct Surroundings {
  std::function<std::int64_t()> time_ms;
  std::function<std::uint64_t()> random;
};

/// The form in which names are compared, which is without regard to case. Refuses a name that players may not have.
[[nodiscard]] Result<std::string> name_key(std::string_view name);

/// Who may play, and under which names. Any thread may call it; calls block, and changes are durable on return.
class Accounts {
 public:
  Accounts(Shards& shards, Surroundings surroundings) : shards_(shards), surroundings_(std::move(surroundings)) {}

  /// A free name gets a new account, bound to the secret. The name of any of that account's avatars signs in as it.
  [[nodiscard]] Result<Identity> sign_in_guest(std::string_view name, std::string_view secret);

 private:
  Shards& shards_;
  const Surroundings surroundings_;
};

}  // namespace worldhold::players
