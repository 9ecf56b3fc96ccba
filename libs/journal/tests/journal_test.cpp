#include "worldhold/journal/journal.hpp"

#include <gmock/gmock.h>

#include "worldhold/testing/engines.hpp"

namespace worldhold {
namespace {

using ::testing::HasSubstr;
using testing::message_of;
using testing::must;

Record sample_record(JournalPosition position) {
  return {.position = position,
          .time_ms = 1'700'000'000'000,
          .first_material = 17,
          .materials = {{"a", {0xabcdef, 7, false, true}}},
          .chunks = {{{-1, 2, -(1 << 20)}, {9, position}, 2}},
          .edits = {{5, 1, 2, Cause::player, AvatarId{3}}, {32767, 65534, 0, Cause::admin}},
          .publication = Publication{8, Cause::fill, {{-1, -1, -1}, {1, 1, 1}}, {3, 4}},
          .items = Buffer(2000, static_cast<std::uint8_t>(position))};
}

class Journals : public testing::OnEachEngine {
 protected:
  void SetUp() override {
    OnEachEngine::SetUp();
    must(Journal::create(*database));
  }
  std::unique_ptr<Journal> open(std::shared_ptr<sql::Database> through = nullptr) {
    auto journal = must(Journal::open(through ? std::move(through) : database));
    heard.clear();
    must(journal->replay([this](const auto& run) {
      must(run->for_each([&](const Record& record) {
        heard.push_back(record);
        return Result<void>();
      }));
    }));
    return journal;
  }
  static Result<void> commit(Journal& journal, JournalPosition first, JournalPosition last) {
    RecordRun run;
    for (JournalPosition position = first; position <= last; ++position) run.append(sample_record(position));
    journal.append(run);
    return journal.commit();
  }

  std::vector<Record> heard;
};

TEST_P(Journals, ReplayWhatWasCommittedAndNotTrimmed) {
  auto journal = open();
  must(commit(*journal, 1, 2));
  must(commit(*journal, 3, 4));
  must(journal->trim(3));
  EXPECT_EQ(open()->committed(), 4U);
  EXPECT_EQ(heard, (std::vector{sample_record(3), sample_record(4)}));
}

TEST_P(Journals, ACommitWhoseReplyWasLostIsSentAgainAndHeardOnce) {
  testing::LostReplies faults(database);
  auto journal = open(faults.database);
  faults.lose_next_commit();
  EXPECT_FALSE(commit(*journal, 1, 2));
  EXPECT_EQ(journal->committed(), 0U);
  EXPECT_EQ(count("journal"), 1);
  must(commit(*journal, 3, 3));
  const std::vector all{sample_record(1), sample_record(2), sample_record(3)};
  EXPECT_EQ(heard, all);
  open();
  EXPECT_EQ(heard, all);
}

TEST_P(Journals, ASecondOpeningFencesTheFirst) {
  auto first = open();
  auto second = open();
  EXPECT_THAT(message_of(commit(*first, 1, 1)), HasSubstr("another server"));
  EXPECT_TRUE(first->fenced());
  EXPECT_EQ(count("journal"), 0);
  must(commit(*second, 1, 1));
}

TEST_P(Journals, ADatabaseThatHasLostACommitTakesNoMore) {
  auto journal = open();
  must(commit(*journal, 1, 1));
  execute("DELETE FROM journal; UPDATE journal_head SET last = 0");
  EXPECT_THAT(message_of(commit(*journal, 2, 2)), HasSubstr("earlier state"));
}

TEST_P(Journals, ADamagedOrMissingRunIsNamed) {
  auto journal = open();
  for (JournalPosition position = 1; position <= 3; ++position) must(commit(*journal, position, position));
  must(journal->check());
  execute("DELETE FROM journal WHERE last = 3");
  EXPECT_THAT(message_of(journal->check()), HasSubstr("record 3"));
  execute("UPDATE journal SET records = substr(records, 1, 100) WHERE last = 2");
  EXPECT_THAT(message_of(journal->check()), HasSubstr("record 2"));
}

WORLDHOLD_ON_EACH_ENGINE(Journals);

TEST(Records, CutShortAreAnError) {
  RecordRun run;
  run.append(sample_record(1));
  for (; run.bytes.size() > 1; run.bytes.pop_back()) {
    RecordRun cut = run;
    cut.bytes.pop_back();
    EXPECT_FALSE(cut.for_each([](const Record&) { return Result<void>(); }));
  }
}

}  // namespace
}  // namespace worldhold
