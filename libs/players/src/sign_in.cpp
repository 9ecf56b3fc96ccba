#include <fmt/core.h>
#include <sodium.h>

#include "worldhold/model/text.hpp"
#include "worldhold/players/accounts.hpp"

namespace worldhold::players {
namespace {

using SecretHash = std::array<std::uint8_t, 32>;

/// Salted with the account's random id. A guest's secret is a random key, so a slow hash would add nothing.
SecretHash hash_secret(AccountId account, std::string_view secret) {
  std::array<std::uint8_t, crypto_generichash_KEYBYTES_MIN> salt{};
  save(salt.data(), account);
  SecretHash hash{};
  crypto_generichash(hash.data(), hash.size(), bytes_of(secret).data(), secret.size(), salt.data(), salt.size());
  return hash;
}

/// A name decides its shard, so that one server's unique index sees all its rivals.
Shard shard_of_key(std::string_view key) { return hash_secret({}, key)[0]; }

tl::unexpected<Error> name_taken(std::string_view name) {
  return fail(Errc::denied, fmt::format("the name '{}' belongs to someone else", name));
}

Result<void> insert_avatar(sql::Connection& db, const NamedAvatar& avatar) {
  return db.run("INSERT INTO avatars VALUES ($1, $2, $3, $4, 0, 0, '{}')",
                {avatar.id, avatar.account, avatar.name, avatar.key});
}

/// Whoever loses the race to insert a name finds it there at a second look.
template <class Attempt>
auto again_if_raced(const Attempt& attempt) {
  auto result = attempt();
  return result || result.error().code != Errc::conflict ? result : attempt();
}

Identity identity_of(const NamedAvatar& avatar) { return {avatar.account, avatar.name, {}, avatar.id}; }

}  // namespace

std::uint64_t Accounts::new_id(Shard shard) const {
  // The serial's top bit is the containers'.
  return id_in<std::uint64_t>(shard, surroundings_.random() >> (65 - serial_bits) | 1);
}

Result<void> Accounts::insert_account(sql::Connection& db, AccountId id, const std::string& login, Bytes secret) const {
  return db.run("INSERT INTO accounts VALUES ($1, $2, $3, $4, $5, 0, '')",
                {id, login, secret, Role::player, time_ms()});
}

Result<std::optional<NamedAvatar>> Accounts::find_avatar(const std::string& key) {
  std::optional<NamedAvatar> found;
  const auto look = [&](sql::Connection& db) {
    return db.run("SELECT id, account, name FROM avatars WHERE name_key = $1", {key}, [&](const sql::Row& row) {
      found = NamedAvatar{row.as<AvatarId>(0), row.as<AccountId>(1), std::string(row.text(2)), key};
    });
  };
  return shards_.read(shard_of_key(key), look).map([&] { return found; });
}

Result<Identity> Accounts::sign_in_guest(std::string_view name, std::string_view secret) {
  const auto key = name_key(name);
  if (!key) return fail(key.error());
  if (secret.size() < secret_bytes_min || secret.size() > secret_bytes_max) {
    return fail(Errc::invalid_argument,
                fmt::format("a guest's secret takes {} to {} random bytes", secret_bytes_min, secret_bytes_max));
  }
  const auto welcome_back = [&](const NamedAvatar& avatar) {
    return account(avatar.account).and_then([&](const Account& owner) -> Result<Identity> {
      const SecretHash hash = hash_secret(owner.id, secret);
      if (owner.secret_hash.size() != hash.size() ||
          sodium_memcmp(owner.secret_hash.data(), hash.data(), hash.size()) != 0) {
        return name_taken(name);
      }
      return owner.check_welcome(time_ms()).map([&] { return identity_of(avatar); });
    });
  };
  const auto sign_up = [&] {
    const std::uint64_t id = new_id(shard_of_key(*key));
    const NamedAvatar avatar{AvatarId{id}, AccountId{id}, std::string(name), *key};
    const SecretHash hash = hash_secret(avatar.account, secret);
    const auto insert = [&](sql::Connection& db) {
      return insert_account(db, avatar.account, "guest:" + *key, hash).and_then([&] {
        return insert_avatar(db, avatar);
      });
    };
    return shards_.write(shard_of(id), insert).map([&] { return identity_of(avatar); });
  };
  return again_if_raced([&] {
    return find_avatar(*key).and_then([&](const auto& known) { return known ? welcome_back(*known) : sign_up(); });
  });
}

Result<AccountId> Accounts::account_of_subject(const std::string& login) {
  const Shard shard = shard_of_key(login);
  AccountId id{};
  auto done = shards_.read(shard, [&](sql::Connection& db) {
    return db.run("SELECT id FROM accounts WHERE login = $1", {login},
                  [&](const sql::Row& row) { id = row.as<AccountId>(0); });
  });
  if (done && id == AccountId{}) {
    id = AccountId{new_id(shard)};
    done = shards_.write(shard, [&](sql::Connection& db) { return insert_account(db, id, login, {}); });
  }
  return done.map([&] { return id; });
}

Result<Identity> Accounts::sign_in_subject(std::string_view subject, std::string_view name) {
  if (subject.empty() || subject.size() > subject_bytes_max || !is_plain_text(subject)) {
    return fail(Errc::denied, fmt::format("the token's subject takes 1 to {} bytes of text", subject_bytes_max));
  }
  return name_key(name)
      .and_then([&](const auto&) {
        return again_if_raced([&] { return account_of_subject("jwt:" + std::string(subject)); });
      })
      .and_then([&](AccountId id) { return account(id); })
      .and_then([&](const Account& owner) {
        return owner.check_welcome(time_ms()).and_then([&] { return add_avatar(owner.id, name); });
      })
      .map(identity_of);
}

Result<NamedAvatar> Accounts::add_avatar(AccountId account, std::string_view name) {
  const auto key = name_key(name);
  if (!key) return fail(key.error());
  const auto claim = [&](const std::optional<NamedAvatar>& known) -> Result<NamedAvatar> {
    if (known) return known->account == account ? Result<NamedAvatar>(*known) : name_taken(name);
    const NamedAvatar avatar{AvatarId{new_id(shard_of_key(*key))}, account, std::string(name), *key};
    return shards_.write(shard_of(avatar.id), [&](sql::Connection& db) { return insert_avatar(db, avatar); }).map([&] {
      return NamedAvatar(avatar);
    });
  };
  return again_if_raced([&] { return find_avatar(*key).and_then(claim); });
}

}  // namespace worldhold::players
