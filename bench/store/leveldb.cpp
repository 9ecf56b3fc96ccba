#include <leveldb/db.h>
#include <leveldb/filter_policy.h>
#include <leveldb/write_batch.h>

#include "lsm.hpp"

namespace worldhold::bench {
namespace {

class LevelDb final : public Lsm<leveldb::DB, leveldb::Slice, leveldb::ReadOptions> {
 public:
  explicit LevelDb(const Path& folder) {
    leveldb::Options options;
    options.create_if_missing = true;
    options.compression = leveldb::kNoCompression;
    options.write_buffer_size = 64 << 20;
    options.max_file_size = 32 << 20;
    options.filter_policy = filter_.get();
    leveldb::DB* db = nullptr;
    check(leveldb::DB::Open(options, folder, &db));
    db_.reset(db);
  }
  ~LevelDb() override { db_.reset(); }

  void get(ChunkPos pos, Buffer& value) override {
    thread_local std::string found;
    check(db_->Get(read_options_, slice_of(__builtin_bswap64(store::key_of(pos))), &found));
    value.assign(bytes_of(found).begin(), bytes_of(found).end());
  }
  void sync() override {
    leveldb::WriteOptions options;
    options.sync = true;
    leveldb::WriteBatch nothing;
    check(db_->Write(options, &nothing));
  }
  void clean() override { db_->CompactRange(nullptr, nullptr); }

 private:
  const std::unique_ptr<const leveldb::FilterPolicy> filter_{leveldb::NewBloomFilterPolicy(10)};
};

}  // namespace

std::unique_ptr<Database> open_leveldb(const Path& folder) { return std::make_unique<LevelDb>(folder); }

}  // namespace worldhold::bench
