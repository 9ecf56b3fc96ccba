#include "fake_disk.hpp"
#include "model.hpp"

namespace worldhold::store {
namespace {

/// Seeded use of a store, which remembers each state that the store has been asked to reach.
class History {
 public:
  History(FakeDisk& disk, std::uint64_t seed) : disk_(disk), random_(seed) {}

  /// One operation. False if the store reported a failure.
  bool step() {
    if (!store_) return open();
    const std::uint32_t choice = random_.below(100);
    if (choice < 80) return commit();
    if (choice < 85) return acknowledged(store_->sync());
    if (choice < 92) return acknowledged(store_->maintain());
    if (choice < 94) return acknowledged(store_->compact());
    if (choice < 97) return move_octant(choice == 94);
    store_.reset();
    return true;
  }

  /// Goes on as an owner would after a failure: by resume(), or by opening the store again.
  void recover() {
    if (store_ && random_.percent(70)) {
      must(store_->resume());
      rewind_to(*store_);
    } else {
      store_.reset();
      ASSERT_TRUE(open());
    }
  }

  /// Which state the store is in. It has to be a whole one, and none older than the last that was acknowledged.
  std::size_t identify(const Store& store) const {
    const State found{contents(store), store.mark()};
    for (std::size_t at = states_.size(); at-- > durable_;) {
      if (states_[at] == found) return at;
    }
    throw std::runtime_error("the store, at mark " + std::to_string(found.second) + ", is in none of the states from " +
                             std::to_string(durable_) + " to " + std::to_string(states_.size() - 1));
  }

  const std::optional<Store>& store() const { return store_; }

 private:
  using State = std::pair<Model, std::uint64_t>;

  bool open() {
    auto opened = Store::open("s", tiny_options(&disk_));
    if (!opened) return false;
    store_ = std::move(*opened);
    if (!store_->sync() || !store_->keys(everywhere, [](ChunkPos) { return true; }) ||
        !store_->check().faults.empty()) {
      store_.reset();
      return false;
    }
    rewind_to(*store_);
    return true;
  }

  void rewind_to(const Store& store) {
    durable_ = identify(store);
    states_.resize(durable_ + 1);
  }

  template <class T>
  bool acknowledged(const Result<T>& result) {
    if (result) durable_ = states_.size() - 1;
    return result.has_value();
  }

  bool commit() {
    const Batch batch(random_, random_.percent(4) ? 60 : random_.between(0, 5));
    Commit how{.durable = random_.percent(25)};
    if (random_.percent(70)) how.mark = states_.size();
    states_.push_back({states_.back().first, how.mark.value_or(states_.back().second)});
    batch.apply_to(states_.back().first);
    const auto result = batch.commit_to(*store_, how);
    return how.durable ? acknowledged(result) : result.has_value();
  }

  /// Exports an octant and drops it, or imports the last export.
  bool move_octant(bool exports) {
    const Octant octant{{0, 0, 0}, 3};
    const KeyRange range = KeyRange::around(key_of(octant.inside), 9);
    State next = states_.back();
    Model inside(next.first.lower_bound(range.first), next.first.upper_bound(range.last));
    std::erase_if(next.first, [&](const auto& entry) { return range.contains(entry.first); });
    if (exports || exported_file_.empty()) {
      const std::string file = "out/" + std::to_string(++exports_);
      if (!store_->export_octant(octant, file)) return false;
      exported_file_ = file;
      exported_ = std::move(inside);
      states_.push_back(next);
      return acknowledged(store_->drop_octant(octant));
    }
    next.first.insert(exported_.begin(), exported_.end());
    states_.push_back(next);
    return acknowledged(store_->import_octant(exported_file_));
  }

  FakeDisk& disk_;
  Random random_;
  std::optional<Store> store_;
  std::vector<State> states_{1};
  std::size_t durable_ = 0;
  int exports_ = 0;
  std::string exported_file_;
  Model exported_;
};

/// Opens what a power cut left. Now and then it goes on to cut the power in that recovery too, or to repair it.
void expect_recovery(const History& history, const FakeDisk::Image& image, Random& random, bool cuts_again = true) {
  FakeDisk disk(image);
  std::vector<FakeDisk::Image> second_cuts;
  if (cuts_again && random.percent(3)) {
    disk.before_call = [&](bool changes) -> std::optional<Errc> {
      if (changes) second_cuts.push_back(disk.after_power_cut(random));
      return std::nullopt;
    };
  }
  if (random.percent(3) && image.contains("s/manifest")) {
    EXPECT_EQ(must(Store::repair("s", tiny_options(&disk))).faults, std::vector<std::string>{});
  }
  Store store = must(Store::open("s", tiny_options(&disk)));
  disk.before_call = nullptr;
  const std::size_t state = history.identify(store);
  for (const auto& again : second_cuts) expect_recovery(history, again, random, false);

  // What was recovered has to be durable, and what was not must not come back behind a later write.
  if (random.percent(10)) {
    const ChunkPos extra{50, 50, 50};
    must(store.put(extra, random_bytes(random, random.below(200)), lazily));
    must(store.erase(extra));
    FakeDisk later(disk.after_power_cut(random));
    EXPECT_EQ(history.identify(must(Store::open("s", tiny_options(&later)))), state);
  }
  // Closing would only take time.
  disk.before_call = [](bool) { return Errc::io; };
}

TEST(Crashes, APowerCutAtEveryWriteAndSyncLosesNothingAcknowledged) {
  std::uint64_t points = 0;
  for (const std::uint64_t seed : testing::seeds(2)) {
    SCOPED_TRACE("replay with SIM_SEED=" + std::to_string(seed));
    Random random(~seed);
    FakeDisk disk({}, seed);
    History history(disk, seed);
    disk.before_call = [&](bool changes) -> std::optional<Errc> {
      if (!changes || HasFailure()) return std::nullopt;
      SCOPED_TRACE("crash point " + std::to_string(++points));
      EXPECT_NO_THROW(expect_recovery(history, disk.after_power_cut(random), random));
      return std::nullopt;
    };
    for (int step = 0; step < 150; ++step) ASSERT_TRUE(history.step());
    disk.before_call = nullptr;
  }
  std::cout << points << " crash points\n";
  EXPECT_GT(points, 300);
}

TEST(Crashes, EachCallFailingInTurnLosesNothingAcknowledged) {
  for (const std::uint64_t seed : testing::seeds(1)) {
    for (int failing = 0, calls = 1; failing < calls; ++failing) {
      SCOPED_TRACE("SIM_SEED=" + std::to_string(seed) + ", failing call " + std::to_string(failing));
      Random random(failing);
      FakeDisk disk({}, failing);
      History history(disk, seed);
      calls = 0;
      disk.before_call = [&](bool) -> std::optional<Errc> {
        if (calls++ != failing) return std::nullopt;
        return failing % 2 == 0 ? Errc::io : Errc::disk_full;
      };
      for (int step = 0, since_fault = 0; step < 45 && since_fault < 8; ++step) {
        if (!history.step()) {
          ASSERT_GT(calls, failing);
          expect_recovery(history, disk.after_power_cut(random), random);
          history.recover();
        }
        if (calls > failing) ++since_fault;
      }
      expect_recovery(history, disk.after_power_cut(random), random);
      disk.before_call = nullptr;
      ASSERT_FALSE(HasFailure());
    }
  }
}

TEST(Crashes, AFailedSyncIsNotTakenForAGoodOneByALaterTry) {
  for (const std::uint64_t seed : testing::seeds(20)) {
    Random random(seed);
    FakeDisk disk({}, seed);
    Store store = must(Store::open("s", {.background = false, .disk = &disk}));
    must(store.put({}, Buffer{1}, {.mark = 1}));
    const Buffer value = random_bytes(random, 5000);
    must(store.put({}, value, {.durable = false, .mark = 2}));
    int calls = 0;
    disk.before_call = [&](bool) { return ++calls == 2 ? std::optional(Errc::io) : std::nullopt; };
    ASSERT_EQ(store.sync().error().code, Errc::io);
    EXPECT_FALSE(store.sync());
    EXPECT_FALSE(store.put({1, 1, 1}, value));
    EXPECT_EQ(calls, 2);
    EXPECT_EQ(value_at(store, {}), value);

    disk.before_call = nullptr;
    must(store.resume());
    ASSERT_EQ(store.mark(), 2);
    FakeDisk later(disk.after_power_cut(random));
    EXPECT_EQ(value_at(must(Store::open("s", tiny_options(&later))), {}), value);
  }
}

TEST(Crashes, AFullDiskRefusesWritesServesReadsAndResumes) {
  Random random(1);
  FakeDisk disk;
  Store store = must(Store::open("s", tiny_options(&disk)));
  Model model;
  churn(store, model, random, 100);
  const Snapshot before = store.snapshot();
  const Model at_first = model;
  disk.capacity_bytes = disk.used_bytes() + 20'000;
  Result<void> result;
  for (int x = 100; result; ++x) {
    const Buffer value = random_bytes(random, 500);
    result = store.put({x, 0, 0}, value);
    if (result || value_at(store, {x, 0, 0})) model[key_of({x, 0, 0})] = value;
  }
  EXPECT_EQ(result.error().code, Errc::disk_full);
  EXPECT_EQ(store.erase({}).error().code, Errc::disk_full);
  EXPECT_TRUE(contents(store) == model);

  disk.capacity_bytes *= 100;
  must(store.resume());
  // The refused chunk may have gone with the recovery.
  if (contents(store).size() < model.size())
    model.erase(key_of({99 + static_cast<int>(model.size() - at_first.size()), 0, 0}));
  churn(store, model, random, 500);
  must(store.compact());
  EXPECT_TRUE(contents(store) == model);
  EXPECT_TRUE(contents(before) == at_first);
}

TEST(Crashes, RecoveryReadsOnlyTheTail) {
  Random random(1);
  FakeDisk disk;
  const Options options{.background = false, .disk = &disk};
  Store store = must(Store::open("s", options));
  Model model;
  churn(store, model, random, 3000, 30);
  settle(store);
  churn(store, model, random, 5);
  must(store.sync());

  FakeDisk later(disk.after_power_cut(random));
  const Store recovered = must(Store::open("s", {.background = false, .disk = &later}));
  EXPECT_GT(recovered.stats().recovered_bytes, 0);
  EXPECT_LT(recovered.stats().recovered_bytes, value_bytes(model) / 50);
  EXPECT_TRUE(contents(recovered) == model);
}

}  // namespace
}  // namespace worldhold::store
