#include "worldhold/players/accounts.hpp"

#include <fmt/core.h>
#include <sodium.h>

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
Shard shard_of_key(std::string_view key) {
  SecretHash hash{};
  crypto_generichash(hash.data(), hash.size(), bytes_of(key).data(), key.size(), nullptr, 0);
  return hash[0];
}

}  // namespace

Result<Identity> Accounts::sign_in_guest(std::string_view name, std::string_view secret) {
  const auto key = name_key(name);
  if (!key) return fail(key.error());
  if (secret.size() < secret_bytes_min || secret.size() > secret_bytes_max) {
    return fail(Errc::invalid_argument,
                fmt::format("a guest's secret takes {} to {} random bytes", secret_bytes_min, secret_bytes_max));
  }
  const Shard shard = shard_of_key(*key);
  for (bool raced = false;; raced = true) {
    std::optional<Identity> known;
    auto done = shards_.read(shard, [&](sql::Connection& db) {
      return db.run("SELECT account, name, id FROM avatars WHERE name_key = $1", {*key}, [&](const sql::Row& row) {
        known = Identity{row.as<AccountId>(0), std::string(row.text(1)), {}, row.as<AvatarId>(2)};
      });
    });
    if (!done) return fail(done.error());
    if (known) {
      bool matches = false;
      done = shards_.read(shard_of(known->account), [&](sql::Connection& db) {
        return db.run("SELECT secret FROM accounts WHERE id = $1", {known->account}, [&](const sql::Row& row) {
          const SecretHash hash = hash_secret(known->account, secret);
          matches =
              row.blob(0).size() == hash.size() && sodium_memcmp(row.blob(0).data(), hash.data(), hash.size()) == 0;
        });
      });
      if (!done) return fail(done.error());
      if (!matches) return fail(Errc::denied, fmt::format("the name '{}' belongs to someone else", name));
      return *known;
    }
    const auto account = id_in<AccountId>(shard, surroundings_.random() >> 11 | 1);
    const SecretHash hash = hash_secret(account, secret);
    done = shards_.write(shard, [&](sql::Connection& db) {
      return db
          .run("INSERT INTO accounts VALUES ($1, $2, $3, 'player', $4, 0, '')",
               {account, "guest:" + *key, Bytes(hash), surroundings_.time_ms()})
          .and_then([&] {
            return db.run("INSERT INTO avatars VALUES ($1, $1, $2, $3, 0, 0, '{}')", {account, name, *key});
          });
    });
    if (done) return Identity{account, std::string(name), {}, static_cast<AvatarId>(account)};
    if (raced || done.error().code != Errc::conflict) return fail(done.error());
  }
}

}  // namespace worldhold::players
