#pragma once

#include <atomic>
#include <chrono>

#include "worldhold/sql/database.hpp"
#include "worldhold/testing/postgres.hpp"

// For tests that link worldhold::sql.
namespace worldhold::testing {

/// An empty schema of its own on the PostgreSQL that the tests share.
class PostgresSchema {
 public:
  PostgresSchema() {
    const std::string schema = "test_" + std::to_string(getpid()) + "_" +
                               std::to_string(std::chrono::steady_clock::now().time_since_epoch().count());
    must(must(sql::Database::postgres(shared_postgres()))->use([&](sql::Connection& db) {
      return db.script("CREATE SCHEMA " + schema);
    }));
    url = shared_postgres() + "&options=-csearch_path%3D" + schema;
  }
  std::string url;
};

/// Runs a suite once on an empty SQLite file, and once on PostgreSQL.
class OnEachEngine : public ::testing::TestWithParam<sql::Engine> {
 protected:
  void SetUp() override {
    if (GetParam() == sql::Engine::postgres) {
      database = must(sql::Database::postgres(PostgresSchema().url));
    } else {
      must(sql::Database::create_sqlite(temp / "test.db"));
      database = sql::Database::sqlite(temp / "test.db");
    }
  }
  void execute(const std::string& statements) const {
    must(database->write([&](sql::Connection& db) { return db.script(statements); }));
  }
  std::int64_t count(const std::string& from) const {
    std::int64_t rows = 0;
    must(database->use([&](sql::Connection& db) {
      return db.run("SELECT count(*) FROM " + from, {}, [&](const sql::Row& row) { rows = row.integer(0); });
    }));
    return rows;
  }

  const TempFolder temp;
  std::shared_ptr<sql::Database> database;
};

#define WORLDHOLD_ON_EACH_ENGINE(Suite)                                         \
  INSTANTIATE_TEST_SUITE_P(                                                     \
      On, Suite, ::testing::Values(sql::Engine::sqlite, sql::Engine::postgres), \
      [](const auto& each) { return each.param == sql::Engine::sqlite ? "SQLite" : "PostgreSQL"; })

/// The same database, through connections that can report a commit as failed after it has been made.
class LostReplies {
 public:
  explicit LostReplies(const std::shared_ptr<sql::Database>& real)
      : database(std::make_shared<sql::Database>(real->engine(), real->name(), [this, real] {
          auto connection = must(real->snapshot());
          must(connection->script("ROLLBACK"));
          return Result<std::unique_ptr<sql::Connection>>(std::make_unique<Cut>(std::move(connection), commits_left_));
        })) {}

  /// After `good` more that go well.
  void lose_next_commit(int good = 0) { commits_left_ = good + 1; }
  bool lost() const { return commits_left_ <= 0; }

  const std::shared_ptr<sql::Database> database;

 private:
  class Cut final : public sql::Connection {
   public:
    Cut(std::unique_ptr<sql::Connection> real, std::atomic<int>& commits_left)
        : real_(std::move(real)), commits_left_(commits_left) {}
    sql::Engine engine() const override { return real_->engine(); }
    bool usable() override { return real_->usable(); }
    Result<void> run(std::string_view text, std::initializer_list<sql::Value> values,
                     const sql::Visit& visit) override {
      auto result = real_->run(text, values, visit);
      const bool commits = text == "COMMIT" || text.starts_with("WITH head");
      return commits && --commits_left_ == 0 ? fail(Errc::unavailable, "the connection was cut") : result;
    }
    Result<void> run_bulk(std::string_view text, const sql::Rows& rows, const sql::Visit& visit) override {
      return real_->run_bulk(text, rows, visit);
    }
    Result<void> script(std::string_view text) override { return real_->script(text); }

   private:
    std::unique_ptr<sql::Connection> real_;
    std::atomic<int>& commits_left_;
  };

  std::atomic<int> commits_left_ = 0;
};

}  // namespace worldhold::testing
