#include <lmdb.h>

#include "group_commit.hpp"
#include "per_thread.hpp"

namespace worldhold::bench {
namespace {

class Lmdb final : public GroupCommit {
 public:
  explicit Lmdb(const Path& folder) : folder_(folder) {
    check(mdb_env_create(&env_));
    check(mdb_env_set_mapsize(env_, std::size_t{32} << 30));
    check(mdb_env_open(env_, folder.c_str(), MDB_NOTLS | MDB_NOMEMINIT, 0666));
    MDB_txn* writer = begin(0);
    check(mdb_dbi_open(writer, nullptr, MDB_INTEGERKEY, &table_));
    check(mdb_txn_commit(writer));
  }
  ~Lmdb() override {
    readers_.close_all();
    mdb_env_close(env_);
  }

  void scan(const BoxQuery& query, const BoxVisitor& visit) override {
    MDB_txn* reader = begin(MDB_RDONLY);
    MDB_cursor* cursor = nullptr;
    check(mdb_cursor_open(reader, table_, &cursor));
    for (const store::KeyRange& run : query.runs) {
      for (store::Key key = run.first; key <= run.last; ++key) {
        MDB_val name{sizeof key, &key}, found;
        check(mdb_cursor_get(cursor, &name, &found, key == run.first ? MDB_SET : MDB_NEXT));
        visit(store::pos_of(key), bytes_in(found));
      }
    }
    mdb_cursor_close(cursor);
    mdb_txn_abort(reader);
  }

  void clean() override {
    std::filesystem::create_directory(folder_ / "copy");
    check(mdb_env_copy2(env_, (folder_ / "copy").c_str(), MDB_CP_COMPACT));
    std::filesystem::rename(folder_ / "copy/data.mdb", folder_ / "data.mdb");
    std::filesystem::remove(folder_ / "copy");
  }

 private:
  static void check(int status) {
    if (status != 0) throw std::runtime_error(mdb_strerror(status));
  }
  static Bytes bytes_in(const MDB_val& value) {
    return {static_cast<const std::uint8_t*>(value.mv_data), value.mv_size};
  }

  MDB_txn* begin(unsigned flags) {
    MDB_txn* transaction = nullptr;
    check(mdb_txn_begin(env_, nullptr, flags, &transaction));
    return transaction;
  }

  void get_committed(store::Key key, Buffer& value) override {
    MDB_txn& reader = readers_.mine([&] {
      std::shared_ptr<MDB_txn> made(begin(MDB_RDONLY), mdb_txn_abort);
      mdb_txn_reset(made.get());
      return made;
    });
    check(mdb_txn_renew(&reader));
    MDB_val name{sizeof key, &key}, found;
    check(mdb_get(&reader, table_, &name, &found));
    value.assign(bytes_in(found).begin(), bytes_in(found).end());
    mdb_txn_reset(&reader);
  }

  void commit(const Sorted& writes) override {
    MDB_txn* writer = begin(0);
    MDB_cursor* cursor = nullptr;
    check(mdb_cursor_open(writer, table_, &cursor));
    for (auto [key, value] : writes) {
      MDB_val name{sizeof key, &key}, bytes{value.size(), const_cast<std::uint8_t*>(value.data())};
      check(mdb_cursor_put(cursor, &name, &bytes, 0));
    }
    check(mdb_txn_commit(writer));
  }

  const Path folder_;
  MDB_env* env_ = nullptr;
  MDB_dbi table_ = 0;
  PerThread<MDB_txn> readers_;
};

}  // namespace

std::unique_ptr<Database> open_lmdb(const Path& folder) { return std::make_unique<Lmdb>(folder); }

}  // namespace worldhold::bench
