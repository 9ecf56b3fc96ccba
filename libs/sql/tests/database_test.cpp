#include <gmock/gmock.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <latch>
#include <thread>

#include "worldhold/testing/engines.hpp"

namespace worldhold::sql {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::message_of;
using testing::must;

constexpr std::string_view two_steps[] = {
    "CREATE TABLE things (id {id}, name TEXT NOT NULL UNIQUE, bytes {blob} NOT NULL, more {json} NOT NULL)",
    "ALTER TABLE things ADD COLUMN size BIGINT NOT NULL DEFAULT 7"};

using Databases = testing::OnEachEngine;

TEST_P(Databases, KeepEveryValueAsItWasGiven) {
  must(database->migrate("test", std::span(two_steps).first(1)));
  const std::string odd = "'); DROP TABLE things; -- $1 {id} é";
  Rows rows({Type::integer, Type::text, Type::blob, Type::json});
  rows.add({INT64_MIN, odd, Buffer{0, 255, 0}, R"({"a": [1]})"});
  rows.add({INT64_MAX, "", Buffer{}, "0"});
  Rows renames({Type::integer, Type::text});
  renames.add({INT64_MAX, "b"});
  must(database->write([&](Connection& db) {
    return db.run_bulk("INSERT INTO things {rows}", rows).and_then([&] {
      return db.run_bulk("UPDATE things SET name = name || @2 {from} WHERE id = @1", renames);
    });
  }));
  std::vector<std::string> seen;
  must(database->use([&](Connection& db) {
    return db.run("SELECT id, name, bytes, more FROM things WHERE name <> $1 ORDER BY id", {""}, [&](const Row& row) {
      seen.insert(seen.end(), {std::to_string(row.integer(0)), std::string(row.text(1)), std::string(row.text(2)),
                               std::string(row.text(3))});
    });
  }));
  EXPECT_THAT(seen, ElementsAre("-9223372036854775808", odd, std::string("\0\xff\0", 3), R"({"a": [1]})",
                                "9223372036854775807", "b", "", "0"));
}

TEST_P(Databases, UndoAFailedTransactionAndKeepASnapshotStill) {
  must(database->migrate("test", two_steps));
  const auto insert = [](Connection& db, int id) {
    return db.run("INSERT INTO things VALUES ($1, 'same', $2, '{}', 0)", {id, Buffer()});
  };
  const auto twice =
      database->write([&](Connection& db) { return insert(db, 1).and_then([&] { return insert(db, 2); }); });
  EXPECT_EQ(twice.error().code, Errc::conflict);
  EXPECT_EQ(count("things"), 0);
  const auto snapshot = must(database->snapshot());
  must(database->write([&](Connection& db) { return insert(db, 1); }));
  must(snapshot->run("SELECT id FROM things", {}, [](const Row&) { ADD_FAILURE(); }));
  EXPECT_EQ(count("things"), 1);
}

TEST_P(Databases, TakeABulkStatementWholeOrNotAtAll) {
  must(database->migrate("test", two_steps));
  Rows rows({Type::integer, Type::text, Type::blob, Type::json, Type::integer});
  for (const int id : {1, 2}) rows.add({id, "same", Buffer(), "{}", 0});
  const auto twice = database->use([&](Connection& db) { return db.run_bulk("INSERT INTO things {rows}", rows); });
  EXPECT_EQ(twice.error().code, Errc::conflict);
  EXPECT_EQ(count("things"), 0);
}

TEST_P(Databases, MigrateStepByStepAndRefuseANewerSchema) {
  must(database->migrate("test", std::span(two_steps).first(1)));
  execute("INSERT INTO things VALUES (1, 'a', '', '{}')");
  must(database->migrate("test", two_steps));
  EXPECT_EQ(count("things WHERE size = 7"), 1);
  EXPECT_THAT(message_of(database->migrate("test", std::span(two_steps).first(1))), HasSubstr("upgrade"));
}

TEST_P(Databases, ThatStartTogetherTakeEachStepOnce) {
  constexpr int servers = 6;
  const auto seed = [](Connection& db) { return db.script("INSERT INTO things VALUES (1, 'first', '', '{}')"); };
  for (const std::size_t steps : {1, 2}) {
    std::latch ready(servers);
    std::vector<std::jthread> threads(servers);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        ready.arrive_and_wait();
        const auto migrated = database->migrate("test", std::span(two_steps).first(steps), seed);
        EXPECT_TRUE(migrated) << migrated.error().message;
      });
    }
  }
  EXPECT_EQ(count("things WHERE size = 7"), 1);
}

WORLDHOLD_ON_EACH_ENGINE(Databases);

TEST(Postgres, NoMessageRepeatsAPassword) {
  const testing::TempFolder nobody_listens;
  const auto database = must(Database::postgres("postgresql://ada:hunter2@/w?host=" + nobody_listens.path().string()));
  for (const std::string& message :
       {message_of(database->schema_version("test")), message_of(Database::postgres("postgresql://ada:hunter2@[/w")),
        message_of(Database::postgres("postgresql://ada:a/hunter2@localhost/w")),
        message_of(Database::postgres("postgresql://ada:a@hunter2@localhost/w"))}) {
    EXPECT_THAT(message, ::testing::Not(HasSubstr("hunter2")));
  }
}

TEST(Postgres, RefusesAnEncodingThatLacksCharacters) {
  const std::string name = "latin_" + std::to_string(getpid());
  must(must(Database::postgres(testing::shared_postgres()))->use([&](Connection& db) {
    return db.script("CREATE DATABASE " + name + " ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0");
  }));
  const auto latin = must(Database::postgres(testing::shared_postgres() + "&dbname=" + name));
  EXPECT_THAT(message_of(latin->schema_version("test")), HasSubstr("UTF8"));
}

TEST(Postgres, TriesFirstTheHostThatHasAnswered) {
  const testing::TempFolder silent;
  const int listener = ::socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  sockaddr_un address{AF_UNIX};
  (silent / ".s.PGSQL.5432").string().copy(address.sun_path, sizeof address.sun_path - 1);
  ASSERT_EQ(::bind(listener, reinterpret_cast<sockaddr*>(&address), sizeof address) + ::listen(listener, 8), 0);
  std::string url = testing::shared_postgres() + "&connect_timeout=2";
  url.insert(url.find("host=") + 5, silent.path().string() + ",");
  const auto database = must(Database::postgres(url));
  const auto first = must(database->snapshot()), second = must(database->snapshot());
  int knocks = 0;
  for (int caller = 0; (caller = ::accept(listener, nullptr, nullptr)) >= 0; ::close(caller)) ++knocks;
  ::close(listener);
  EXPECT_EQ(knocks, 1);
}

}  // namespace
}  // namespace worldhold::sql
