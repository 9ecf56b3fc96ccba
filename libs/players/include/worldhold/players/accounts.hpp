#pragma once

#include "worldhold/model/avatar.hpp"
#include "worldhold/model/commands.hpp"
#include "worldhold/players/shards.hpp"

namespace worldhold::players {

inline constexpr std::size_t secret_bytes_min = 16, secret_bytes_max = 256;
inline constexpr std::size_t subject_bytes_max = 255, ban_reason_bytes_max = 256;
inline constexpr std::int64_t for_good = INT64_MAX;

/// What a simulation replaces, so that its runs repeat.
struct Surroundings {
  std::function<std::int64_t()> time_ms;
  std::function<std::uint64_t()> random;
};

struct Account {
  AccountId id{};
  std::string login;  // "guest:" and a name's key, or "jwt:" and a subject.
  Role role = Role::player;
  std::int64_t created_ms = 0, banned_until_ms = 0;
  std::string ban_reason;
  Buffer secret_hash;

  /// Errc::denied, with a sentence for the player, while a ban lasts.
  [[nodiscard]] Result<void> check_welcome(std::int64_t now_ms) const;
};

struct NamedAvatar {
  AvatarId id{};
  AccountId account{};
  std::string name, key;
  std::string state;  // As JSON.
};

/// The form in which names are compared, which is without regard to case. Refuses a name that players may not have.
[[nodiscard]] Result<std::string> name_key(std::string_view name);
/// As in "2026-12-31T18:00:00Z".
std::string format_time(std::int64_t time_ms);

/// Who may play, and under which names. Any thread may call it; calls block, and changes are durable on return.
class Accounts {
 public:
  Accounts(Shards& shards, Surroundings surroundings) : shards_(shards), surroundings_(std::move(surroundings)) {}

  /// A free name gets a new account, bound to the secret. The name of any of that account's avatars signs in as it.
  [[nodiscard]] Result<Identity> sign_in_guest(std::string_view name, std::string_view secret);
  /// For a subject that the studio has vouched for. A free name becomes one more of its avatars.
  [[nodiscard]] Result<Identity> sign_in_subject(std::string_view subject, std::string_view name);
  /// Harmless if the account has that avatar already.
  [[nodiscard]] Result<NamedAvatar> add_avatar(AccountId account, std::string_view name);

  /// Errc::not_found if there is none.
  [[nodiscard]] Result<NamedAvatar> avatar_named(std::string_view name);
  [[nodiscard]] Result<Account> account(AccountId id);
  /// Those of these that exist.
  [[nodiscard]] Result<std::map<AccountId, Account>> accounts(std::span<const std::uint64_t> ids);
  [[nodiscard]] Result<std::map<AvatarId, std::string>> names(std::span<const std::uint64_t> avatar_ids);
  [[nodiscard]] Result<std::vector<NamedAvatar>> avatars_of(AccountId account);
  /// In the order of their keys.
  [[nodiscard]] Result<std::vector<NamedAvatar>> avatars_after(const std::string& key, std::size_t limit);

  [[nodiscard]] Result<void> set_role(AccountId account, Role role);
  /// 0 lifts a ban.
  [[nodiscard]] Result<void> ban(AccountId account, std::int64_t until_ms, const std::string& reason);
  /// Deletes the account and its avatars. Their holders and ledger rows, which name only random ids, stay.
  [[nodiscard]] Result<void> erase(AccountId account);

  std::int64_t time_ms() const { return surroundings_.time_ms(); }

 private:
  [[nodiscard]] Result<std::optional<NamedAvatar>> find_avatar(const std::string& key);
  [[nodiscard]] Result<AccountId> account_of_subject(const std::string& login);
  [[nodiscard]] Result<void> insert_account(sql::Connection& db, AccountId id, const std::string& login,
                                            Bytes secret) const;
  std::uint64_t new_id(Shard shard) const;

  Shards& shards_;
  const Surroundings surroundings_;
};

}  // namespace worldhold::players
