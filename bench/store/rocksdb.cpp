#include <rocksdb/cache.h>
#include <rocksdb/db.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/table.h>

#include "lsm.hpp"

namespace worldhold::bench {
namespace {

class RocksDb final : public Lsm<rocksdb::DB, rocksdb::Slice, rocksdb::ReadOptions> {
 public:
  explicit RocksDb(const Path& folder) {
    rocksdb::BlockBasedTableOptions table;
    table.block_cache = rocksdb::NewLRUCache(256 << 20);
    table.filter_policy.reset(rocksdb::NewBloomFilterPolicy(10));
    // Debian builds it without the CRC32 instruction, and tables at least can do without that checksum.
    table.checksum = rocksdb::kXXH3;
    table.data_block_index_type = rocksdb::BlockBasedTableOptions::kDataBlockBinaryAndHash;

    rocksdb::Options options;
    options.create_if_missing = true;
    options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
    options.compression = rocksdb::kNoCompression;
    options.enable_blob_files = options.enable_blob_garbage_collection = true;
    options.min_blob_size = 500;
    options.allow_mmap_reads = true;
    options.manual_wal_flush = true;
    options.unordered_write = true;
    // Without it, the two above deadlock on the first write.
    options.two_write_queues = true;
    options.max_write_buffer_number = 4;
    options.max_background_jobs = 4;
    options.memtable_whole_key_filtering = true;
    options.memtable_prefix_bloom_size_ratio = 0.02;
    options.level_compaction_dynamic_level_bytes = true;
    rocksdb::DB* db = nullptr;
    check(rocksdb::DB::Open(options, folder, &db));
    db_.reset(db);
  }

  void get(ChunkPos pos, Buffer& value) override {
    rocksdb::PinnableSlice found;
    check(db_->Get(read_options_, db_->DefaultColumnFamily(), slice_of(__builtin_bswap64(store::key_of(pos))), &found));
    const Bytes bytes = bytes_of({found.data(), found.size()});
    value.assign(bytes.begin(), bytes.end());
  }
  void sync() override { check(db_->FlushWAL(true)); }
  void clean() override {
    rocksdb::CompactRangeOptions options;
    options.bottommost_level_compaction = rocksdb::BottommostLevelCompaction::kForce;
    options.blob_garbage_collection_policy = rocksdb::BlobGarbageCollectionPolicy::kForce;
    options.blob_garbage_collection_age_cutoff = 1;
    check(db_->CompactRange(options, nullptr, nullptr));
  }
};

}  // namespace

std::unique_ptr<Database> open_rocksdb(const Path& folder) { return std::make_unique<RocksDb>(folder); }

}  // namespace worldhold::bench
