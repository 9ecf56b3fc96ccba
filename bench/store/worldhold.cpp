#include "database.hpp"
#include "worldhold/store/store.hpp"

namespace worldhold::bench {
namespace {

class Worldhold final : public Database {
 public:
  explicit Worldhold(const Path& folder) : store_(must(store::Store::open(folder))) {}

  void get(ChunkPos pos, Buffer& value) override {
    if (!must(store_.get(pos, value))) value.clear();
  }
  void put(ChunkPos pos, Bytes value) override { must(store_.put(pos, value, {.durable = false})); }
  void sync() override { must(store_.sync()); }
  void scan(const BoxQuery& query, const BoxVisitor& visit) override {
    must(store_.values(query.box, [&](ChunkPos pos, Bytes value) {
      visit(pos, value);
      return true;
    }));
  }
  /// Only what the background cleaner does by itself, where each peer gets a full compaction.
  void clean() override {
    while (must(store_.maintain())) {
    }
  }

 private:
  store::Store store_;
};

}  // namespace

std::unique_ptr<Database> open_worldhold(const Path& folder) { return std::make_unique<Worldhold>(folder); }

}  // namespace worldhold::bench
