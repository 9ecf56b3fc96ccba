#include "worldhold/store/store.hpp"

#include "batch_writer.hpp"
#include "engine.hpp"
#include "repair.hpp"
#include "transfer.hpp"

namespace worldhold::store {

View Reader::view() const { return view_ ? *view_ : engine_->versions().view(); }

Result<bool> Reader::get(ChunkPos pos, Buffer& value) const {
  if (!in_world(pos)) return false;
  return engine_->versions().get(view_.get(), key_of(pos), value);
}

Result<void> Reader::keys(const ChunkBox& box, const KeyVisitor& visit) const {
  FirstError errors;
  view().walk(
      box, [&](Change change) { return !change.ref.is_value() || visit(pos_of(change.key)); }, errors.for_losses());
  return errors.result();
}

Result<void> Reader::values(const ChunkBox& box, const ValueVisitor& visit) const {
  const View now = view();
  FirstError errors;
  Buffer value;
  const auto each = [&](Change change) {
    if (!change.ref.is_value()) return true;
    const auto read = now.version->session->read(change, value);
    if (!read) errors.keep(read.error());
    return !read || visit(pos_of(change.key), value);
  };
  now.walk_ahead(box, each, errors.for_losses());
  return errors.result();
}

Result<void> Reader::nearest(ChunkPos centre, std::uint32_t radius, const ValueVisitor& visit) const {
  if (!in_world(centre)) return outside_the_world(centre);
  return visit_nearest(view(), centre, radius, visit);
}

Result<std::uint64_t> Reader::export_octant(Octant octant, const std::filesystem::path& file) const {
  return write_octant(view(), octant, file);
}

Result<Store> Store::open(const std::filesystem::path& folder, const Options& options) {
  auto lock = lock_store(folder, options);
  if (!lock) return fail(lock.error());
  return Engine::open(folder, options, std::move(*lock)).map([](std::shared_ptr<Engine> engine) {
    Store store;
    store.engine_ = std::move(engine);
    return store;
  });
}

Result<Report> Store::repair(const std::filesystem::path& folder, const Options& options) {
  Options offline = options;
  offline.create = offline.background = false;
  const auto lock = lock_store(folder, offline);
  if (!lock) return fail(lock.error());
  auto report = rebuild(folder, offline);
  if (!report) return report;
  // Opening removes the old files.
  return Engine::open(folder, offline, *lock).and_then([&](const auto&) { return report; });
}

Result<void> Store::commit(std::span<const Write> batch, const Commit& how) { return engine_->commit(batch, how); }

Result<void> Store::put(ChunkPos pos, Bytes value, const Commit& how) {
  return commit(std::array{Write{pos, value}}, how);
}

Result<void> Store::erase(ChunkPos pos, const Commit& how) { return commit(std::array{Write{pos, std::nullopt}}, how); }

Result<void> Store::sync() { return engine_->sync(); }

std::uint64_t Store::mark() const { return engine_->mark(); }

Result<void> Store::resume() { return engine_->resume(); }

Snapshot Store::snapshot() const {
  Snapshot snapshot;
  static_cast<Reader&>(snapshot) = *this;
  snapshot.view_ = std::make_shared<const View>(view());
  return snapshot;
}

Result<std::uint64_t> Store::import_octant(const std::filesystem::path& file) { return read_octant(*engine_, file); }

Result<std::uint64_t> Store::drop_octant(Octant octant) { return erase_octant(*engine_, octant); }

Report Store::check() const {
  Report report = check_view(view());
  if (auto verified = engine_->verify_manifest(); !verified) report.faults.push_back(verified.error().message);
  return report;
}

Result<void> Store::compact() { return engine_->compact(); }

Result<bool> Store::maintain() { return engine_->maintain(); }

Stats Store::stats() const { return engine_->stats(); }

}  // namespace worldhold::store
