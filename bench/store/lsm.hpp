#pragma once

#include "database.hpp"

namespace worldhold::bench {

/// What RocksDB and LevelDB have in common. Keys are big-endian, so that their bytes sort in Morton order.
template <class Db, class Slice, class ReadOptions>
class Lsm : public Database {
 public:
  void put(ChunkPos pos, Bytes value) override {
    const store::Key key = __builtin_bswap64(store::key_of(pos));
    check(db_->Put({}, slice_of(key), {text_of(value).data(), value.size()}));
  }

  void scan(const BoxQuery& query, const BoxVisitor& visit) override {
    const std::unique_ptr<std::remove_pointer_t<decltype(db_->NewIterator(read_options_))>> cursor(
        db_->NewIterator(read_options_));
    for (const store::KeyRange& run : query.runs) {
      cursor->Seek(slice_of(__builtin_bswap64(run.first)));
      for (store::Key key = run.first; cursor->Valid(); cursor->Next()) {
        visit(store::pos_of(key), bytes_of({cursor->value().data(), cursor->value().size()}));
        if (key++ == run.last) break;
      }
    }
  }

 protected:
  template <class Status>
  static void check(const Status& status) {
    if (!status.ok()) throw std::runtime_error(status.ToString());
  }
  static Slice slice_of(const store::Key& key) { return {reinterpret_cast<const char*>(&key), sizeof key}; }

  std::unique_ptr<Db> db_;
  ReadOptions read_options_;
};

}  // namespace worldhold::bench
