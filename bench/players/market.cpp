#include "market.hpp"

#include <thread>

#include "rows.hpp"
#include "worldhold/model/shard.hpp"
#include "worldhold/sql/database.hpp"

namespace worldhold::bench {

using testing::must;

std::uint64_t account_id(std::uint32_t index) {
  return id_in<std::uint64_t>(index % 2 * 128 + index / 2 % 128, index + 1);
}

std::pair<std::uint32_t, std::uint32_t> pick_partners(Random& random, Partners partners) {
  if (partners == Partners::across_servers) return {random.below(account_count) & ~1U, random.below(account_count) | 1};
  const std::uint32_t first = partners == Partners::one_hot ? 0 : random.below(account_count);
  return std::minmax({first, (first + 1 + random.below(account_count - 1)) % account_count});
}

std::string fresh_schema(const std::string& url) {
  static int made = 0;
  const std::string schema = fmt::format("bench{}", ++made);
  must(must(sql::Database::postgres(url))->use([&](sql::Connection& db) {
    return db.script("CREATE SCHEMA " + schema).and_then([&] { return db.script("CHECKPOINT"); });
  }));
  return url + "&options=-csearch_path%3D" + schema;
}

Market::Market(const std::vector<std::string>& urls) {
  must(World::create(folder_.path(), {.terrain = {.kind = TerrainKind::flat},
                                      .players_max = 2 * account_count,
                                      .limits = {.edits_per_second = 10'000'000, .edit_burst = 10'000'000},
                                      .starting_items = {{"coin", 100'000'000}, {"stone", 100'000'000}},
                                      .database = urls.empty() ? "" : fresh_schema(urls[0])}));
  must(sql::Database::sqlite(folder_ / "players.db")->write([](sql::Connection& db) {
    sql::Rows rows({sql::Type::integer, sql::Type::text});
    for (std::uint32_t index = 0; index < account_count; ++index)
      rows.add({account_id(index), fmt::format("trader{}", index)});
    return db.run_bulk("INSERT INTO accounts SELECT @1, @2, x'', 1, 0, 0, '' {from}", rows).and_then([&] {
      return db.run_bulk("INSERT INTO avatars SELECT @1, @1, @2, @2, 0, 0, '{}' {from}", rows);
    });
  }));
  world_ = must(World::open(folder_.path(), {}));
  if (urls.size() < 2) return;
  must(body_of(world_->admin({"POST", "/admin/shards/servers", {{"server", "second"}}, fresh_schema(urls[1])})));
  must(body_of(world_->admin({"POST", "/admin/shards/rebalance"})));
}

void Market::tick() {
  world_->tick(commands_, frame_);
  for (const Joined& joined : frame_.joined) {
    if (value_of(joined.session) < entities_.size()) entities_[value_of(joined.session)] = joined.entity;
  }
  joined_ += frame_.joined.size();
  if (!frame_.ended.empty()) throw std::runtime_error(frame_.ended[0].reason);
  for (const Outcome& outcome : frame_.outcomes) {
    if (outcome.refusal != Refusal::none) throw std::runtime_error(std::string(describe(outcome.refusal)));
    if (outcome.request == 0) continue;
    ++saved_;
    waits_.push_back(frame_.tick - outcome.request);
  }
}

void Market::join(const std::vector<Identity>& players) {
  const std::uint64_t first_session = entities_.empty() ? 2 * account_count : 1, goal = joined_ + players.size();
  for (std::size_t i = 0; i < players.size(); ++i)
    commands_.joins.push_back({SessionId{first_session + i}, players[i]});
  for (tick(); joined_ < goal; tick()) std::this_thread::sleep_for(std::chrono::milliseconds(50));
}

double Market::logins_a_second() {
  constexpr int threads = 8, each = 500;
  const auto sign_in_all = [&] {
    std::vector<Identity> players(threads * each);
    std::vector<std::jthread> workers(threads);
    for (int thread = 0; thread < threads; ++thread) {
      workers[thread] = std::jthread([&, thread] {
        for (int i = thread * each; i < (thread + 1) * each; ++i) {
          players[i] = must(world_->sign_in_guest(fmt::format("guest{}", i), "a secret of some length", {}));
        }
      });
    }
    workers.clear();
    return players;
  };
  sign_in_all();
  const Stopwatch watch;
  join(sign_in_all());
  return threads * each / watch.seconds();
}

void Market::let_all_in() {
  entities_.resize(account_count + 1);
  std::vector<Identity> players(account_count);
  for (std::uint32_t index = 0; index < account_count; ++index)
    players[index] = {AccountId{account_id(index)}, "trader"};
  join(players);
  for (int settling = 0; settling < 100; ++settling) tick();
  must(body_of(world_->admin({"GET", "/admin/audit"})));
}

void Market::queue_trade(Partners partners) {
  const auto [a, b] = pick_partners(random_, partners);
  const std::vector<Item> coins{{"coin", 3}}, stone{{"stone", 1}};
  const auto ask = [&](std::uint32_t index, Tick number, ItemAction action) {
    commands_.items.push_back({SessionId{index + 1}, number, std::move(action)});
  };
  ask(a, 0, {ItemVerb::offer, 0, entities_[b + 1], {}, coins});
  ask(b, 0, {ItemVerb::offer, 0, entities_[a + 1], {}, stone});
  ask(a, 0, {ItemVerb::confirm, ++key_, entities_[b + 1], {}, coins, stone});
  ask(b, frame_.tick + 1, {ItemVerb::confirm, ++key_, entities_[a + 1], {}, stone, coins});
  ++asked_;
}

double Market::trades_a_second(Partners partners) {
  constexpr std::uint64_t trades = 600'000, a_tick = 10'000;
  const Stopwatch watch;
  for (const std::uint64_t goal = asked_ + trades; saved_ < goal; tick()) {
    const WorldStatus status = world_->status();
    // Twenty records are some 60 MB, which is half of what the server lets the player database fall behind.
    const bool behind = status.committed > status.players_stored + 20;
    for (std::uint64_t i = 0; i < a_tick && asked_ < goal && !behind; ++i) queue_trade(partners);
    if (commands_.items.empty()) std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  must(body_of(world_->admin({"GET", "/admin/items", {{"holder", "0,0,0"}}})));
  const double rate = trades / watch.seconds();
  const std::string audit = must(body_of(world_->admin({"GET", "/admin/audit"})));
  if (audit.find(fmt::format(R"("transfers":{},)", 2 * saved_)) == std::string::npos ||
      !audit.ends_with(R"("faults":[]})")) {
    throw std::runtime_error("the audit gave " + audit);
  }
  return rate;
}

double Market::p99_ticks_to_saved() {
  waits_.clear();
  Instant due = std::chrono::steady_clock::now();
  for (int ticks = 0; ticks < 100 || saved_ < asked_; ++ticks) {
    for (int i = 0; i < 500 && ticks < 100; ++i) queue_trade(Partners::uniform);
    tick();
    std::this_thread::sleep_until(due += std::chrono::milliseconds(50));
  }
  std::ranges::sort(waits_);
  return waits_[waits_.size() * 99 / 100];
}

}  // namespace worldhold::bench
