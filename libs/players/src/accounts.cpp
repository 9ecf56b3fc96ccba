#include "worldhold/players/accounts.hpp"

#include <fmt/core.h>

#include <ctime>

#include "worldhold/model/text.hpp"

namespace worldhold::players {
namespace {

NamedAvatar avatar_in(const sql::Row& row) {
  return {row.as<AvatarId>(0), row.as<AccountId>(1), std::string(row.text(2)), std::string(row.text(3)),
          std::string(row.text(6))};
}

std::vector<NamedAvatar> by_key(std::vector<NamedAvatar> avatars) {
  std::sort(avatars.begin(), avatars.end(), [](const NamedAvatar& a, const NamedAvatar& b) { return a.key < b.key; });
  return avatars;
}

}  // namespace

std::string format_time(std::int64_t time_ms) {
  const std::time_t seconds = time_ms / 1000;
  std::tm parts{};
  gmtime_r(&seconds, &parts);
  char text[40];
  return {text, std::strftime(text, sizeof text, "%FT%TZ", &parts)};
}

Result<void> Account::check_welcome(std::int64_t now_ms) const {
  if (now_ms >= banned_until_ms) return {};
  return fail(Errc::denied, fmt::format("you are banned{}{}",
                                        banned_until_ms == for_good ? "" : " until " + format_time(banned_until_ms),
                                        ban_reason.empty() ? "" : ": " + ban_reason));
}

Result<NamedAvatar> Accounts::avatar_named(std::string_view name) {
  return name_key(name)
      .and_then([&](const std::string& key) { return find_avatar(key); })
      .and_then([&](const std::optional<NamedAvatar>& found) -> Result<NamedAvatar> {
        if (found) return *found;
        return fail(Errc::not_found, fmt::format("there is no player '{}'", name));
      });
}

Result<std::map<AccountId, Account>> Accounts::accounts(std::span<const std::uint64_t> ids) {
  std::map<AccountId, Account> found;
  const auto keep = [&](const sql::Row& row) {
    const Bytes hash = row.blob(2);
    found[row.as<AccountId>(0)] = {row.as<AccountId>(0),
                                   std::string(row.text(1)),
                                   std::min(row.as<Role>(3), Role::admin),
                                   row.integer(4),
                                   row.integer(5),
                                   std::string(row.text(6)),
                                   {hash.begin(), hash.end()}};
  };
  return shards_.read_ids("SELECT * FROM accounts WHERE id IN ({rows})", ids, keep).map([&] {
    return std::move(found);
  });
}

Result<Account> Accounts::account(AccountId id) {
  return accounts(std::array{value_of(id)}).and_then([](const std::map<AccountId, Account>& found) -> Result<Account> {
    if (found.empty()) return fail(Errc::not_found, "that account has been erased");
    return found.begin()->second;
  });
}

Result<std::map<AvatarId, std::string>> Accounts::names(std::span<const std::uint64_t> avatar_ids) {
  std::map<AvatarId, std::string> found;
  const auto keep = [&](const sql::Row& row) { found[row.as<AvatarId>(0)] = row.text(1); };
  return shards_.read_ids("SELECT id, name FROM avatars WHERE id IN ({rows})", avatar_ids, keep).map([&] {
    return std::move(found);
  });
}

Result<std::vector<NamedAvatar>> Accounts::avatars_of(AccountId account) {
  std::vector<NamedAvatar> found;
  const auto keep = [&](const sql::Row& row) { found.push_back(avatar_in(row)); };
  return shards_.read_everywhere("SELECT * FROM avatars WHERE account = $1", {account}, keep).map([&] {
    return by_key(std::move(found));
  });
}

Result<std::vector<NamedAvatar>> Accounts::avatars_after(const std::string& key, std::size_t limit) {
  std::vector<NamedAvatar> found;
  const auto keep = [&](const sql::Row& row) { found.push_back(avatar_in(row)); };
  return shards_
      .read_everywhere("SELECT * FROM avatars WHERE name_key > $1 ORDER BY name_key LIMIT $2", {key, limit}, keep)
      .map([&] {
        found = by_key(std::move(found));
        found.resize(std::min(found.size(), limit));
        return std::move(found);
      });
}

Result<void> Accounts::set_role(AccountId account, Role role) {
  return shards_.write(shard_of(account), [&](sql::Connection& db) {
    return db.run("UPDATE accounts SET role = $2 WHERE id = $1", {account, role});
  });
}

Result<void> Accounts::ban(AccountId account, std::int64_t until_ms, const std::string& reason) {
  if (reason.size() > ban_reason_bytes_max || !is_plain_text(reason)) {
    return fail(Errc::invalid_argument, fmt::format("a reason is one line of up to {} bytes", ban_reason_bytes_max));
  }
  return shards_.write(shard_of(account), [&](sql::Connection& db) {
    return db.run("UPDATE accounts SET banned_until_ms = $2, ban_reason = $3 WHERE id = $1",
                  {account, until_ms, reason});
  });
}

Result<void> Accounts::erase(AccountId account) {
  auto avatars = avatars_of(account);
  if (!avatars) return fail(avatars.error());
  // The avatar that a guest's login is made of goes with the account, and one avatar always stays until the account has
  // gone, so that an erasure that was cut short can be asked for again by name.
  std::stable_partition(avatars->begin(), avatars->end(),
                        [&](const NamedAvatar& avatar) { return value_of(avatar.id) != value_of(account); });
  const auto erase_avatar = [&](const NamedAvatar& avatar) {
    return shards_.write(shard_of(avatar.id),
                         [&](sql::Connection& db) { return db.run("DELETE FROM avatars WHERE id = $1", {avatar.id}); });
  };
  Result<void> done;
  for (std::size_t i = 0; i + 1 < avatars->size() && done; ++i) done = erase_avatar((*avatars)[i]);
  done = done.and_then([&] {
    return shards_.write(shard_of(account),
                         [&](sql::Connection& db) { return db.run("DELETE FROM accounts WHERE id = $1", {account}); });
  });
  return done && !avatars->empty() ? erase_avatar(avatars->back()) : done;
}

}  // namespace worldhold::players
