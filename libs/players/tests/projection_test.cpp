#include "worldhold/players/projection.hpp"

#include <gmock/gmock.h>

#include "worldhold/players/books.hpp"
#include "worldhold/testing/engines.hpp"

namespace worldhold::players {
namespace {

using testing::must;

class Projections : public testing::OnEachEngine {
 protected:
  void SetUp() override {
    OnEachEngine::SetUp();
    must(Shards::create(*database, "world"));
    cut.emplace(database);
    shards = must(Shards::open(cut->database, "world"));
    accounts.emplace(*shards, Surroundings{[] { return 0; }, [this] { return random.next(); }});
    ann = must(accounts->sign_in_guest("Ann", "a secret of some length")).avatar;
    holder.id = inventory_of(ann);
  }

  std::shared_ptr<const RecordRun> mint_coin() {
    Record record{.position = ++position, .time_ms = static_cast<std::int64_t>(++holder.version.count)};
    const auto entry = id_in<EntryId>(shard_of(ann), position << index_bits_at(position));
    EXPECT_EQ(holder.put({"coin"}), Refusal::none);
    ByteWriter writer(record.items);
    write_change(
        writer,
        Transfer{entry, Cause::admin, outside, holder.id, {}, std::exchange(holder.last_entry, entry), "coin", 1});
    write_change(writer, holder);
    RecordRun run;
    run.append(record);
    return std::make_shared<const RecordRun>(run);
  }

  AuditReport audit_now() const { return must(audit(must(shards->snapshots()))); }

  Random random{1};
  std::optional<testing::LostReplies> cut;
  std::unique_ptr<Shards> shards;
  std::optional<Accounts> accounts;
  AvatarId ann{};
  Holder holder;
  JournalPosition position = 0;
};
WORLDHOLD_ON_EACH_ENGINE(Projections);

TEST_P(Projections, ALostReplyAndAReplayWriteEachEntryOnce) {
  Projection projection(*shards, 0);
  const auto first = mint_coin();
  projection.add(first);
  cut->lose_next_commit();
  EXPECT_FALSE(projection.write());
  projection.add(mint_coin());
  must(projection.write());

  Projection late(*shards, 0);
  late.add(first);
  must(late.write());
  EXPECT_EQ(count("ledger"), 2);
  EXPECT_TRUE(audit_now().held == 2 && audit_now().faults.empty());
}

TEST_P(Projections, AnOldSaveThatArrivesLateChangesNothing) {
  const auto save = [&](ObjectVersion version, std::uint16_t health) {
    std::vector<StoredAvatar> avatars{{.id = ann, .version = version, .health = health}};
    Projection projection(*shards, 0);
    projection.save(avatars);
    must(projection.write());
  };
  save({2, 1}, 70);
  save({1, 99}, 5);
  const AvatarRequest request{SessionId{1}, ann};
  EXPECT_EQ(must(Projection(*shards, 0).load({&request, 1}, *accounts)[0].avatar).health, 70);
}

TEST_P(Projections, TheAuditSeesEveryKindOfDamagedRow) {
  Projection projection(*shards, 0);
  for (int i = 0; i < 3; ++i) projection.add(mint_coin());
  must(projection.write());
  execute("CREATE TABLE sound_ledger AS SELECT * FROM ledger; CREATE TABLE sound_holders AS SELECT * FROM holders");
  for (const char* damage :
       {R"(UPDATE holders SET contents = '{"items":[["coin",4]]}')",
        R"(UPDATE holders SET contents = '{"items":[["gold",3]]}')", "UPDATE holders SET contents = '[]'",
        "DELETE FROM holders", "DELETE FROM ledger WHERE taker_previous = 0", "UPDATE ledger SET amount = 2"}) {
    EXPECT_THAT(audit_now().faults, ::testing::IsEmpty());
    execute(damage);
    EXPECT_THAT(audit_now().faults, ::testing::Not(::testing::IsEmpty())) << damage;
    execute(
        "DELETE FROM ledger; DELETE FROM holders; INSERT INTO ledger SELECT * FROM sound_ledger;"
        "INSERT INTO holders SELECT * FROM sound_holders");
  }
}

TEST_P(Projections, ATrimmedLedgerAuditsAsBeforeAndStillNamesAWrongHolder) {
  const std::atomic<bool> stopping = false;
  const auto in_journal = [&](std::uint32_t journal, int coins) {
    position = first_position_of(journal);
    Projection projection(*shards, position);
    std::vector<std::shared_ptr<const RecordRun>> runs;
    for (int i = 0; i < coins; ++i) projection.add(runs.emplace_back(mint_coin()));
    must(projection.write());
    return runs;
  };
  in_journal(0, 12'000);
  const auto tail = in_journal(1, 3);
  in_journal(255, 4);
  must(trim_ledger(*shards, 12'006, stopping));
  EXPECT_EQ(count("ledger"), 2);
  EXPECT_EQ(count("ledger_sums"), 3);
  EXPECT_EQ(must(read_history(*shards, holder, 100)).size(), 2);

  Projection replay(*shards, first_position_of(1));
  for (const auto& run : tail) replay.add(run);
  must(replay.write());
  for (const std::int64_t before_ms : {0, 12'007, 20'000}) {
    must(trim_ledger(*shards, before_ms, stopping));
    EXPECT_TRUE(audit_now().minted == 12'007 && audit_now().faults.empty()) << before_ms;
  }
  EXPECT_EQ(count("ledger"), 0);

  execute(R"(UPDATE holders SET contents = '{"items":[["gold",12007]]}')");
  EXPECT_THAT(audit_now().faults, ::testing::ElementsAre(::testing::HasSubstr(std::to_string(value_of(holder.id)))));
  execute("DELETE FROM holders");
  EXPECT_THAT(audit_now().faults, ::testing::Contains(::testing::HasSubstr("holders of shard")));
}

TEST_P(Projections, AShardIsWholeWhicheverStepOfItsMoveIsCutShort) {
  if (GetParam() == sql::Engine::sqlite) {
    EXPECT_THAT(testing::message_of(shards->add_server("second", "x")), ::testing::HasSubstr("need PostgreSQL"));
    return;
  }
  must(shards->add_server("second", testing::PostgresSchema().url));
  Projection projection(*shards, 0);
  for (int step = 0; step < 12; ++step) {
    cut->lose_next_commit(step / 2);
    static_cast<void>(shards->move(shard_of(ann), shards->list()[0].held[shard_of(ann)] ? "second" : "home"));
    cut->lose_next_commit(-1);
    projection.add(mint_coin());
    must(projection.write());
    EXPECT_TRUE(audit_now().held == step + 1 && audit_now().faults.empty());
    EXPECT_EQ(must(accounts->avatar_named("ann")).id, ann);
  }
}

}  // namespace
}  // namespace worldhold::players
