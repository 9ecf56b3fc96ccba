#include "chunk_projection.hpp"

namespace worldhold::world {

ChunkProjection::ChunkProjection(store::Store& store, Catalog& catalog, Stages& stages, const Generator& generator,
                                 const Environment& environment, std::uint32_t run)
    : store_(store),
      catalog_(catalog),
      stages_(stages),
      environment_(environment),
      run_(run),
      position_(store.mark()),
      absorbed_(store.mark()),
      overlays_(generator) {}

void ChunkProjection::add(const std::shared_ptr<const RecordRun>& records) {
  waiting_bytes_ += records->bytes.size();
  added_.post_one(records);
}

Result<void> ChunkProjection::absorb() {
  added_.collect(runs_);
  for (const auto& run : runs_) {
    if (auto absorbed = run->for_each([this](const Record& record) { return absorb(record); }); !absorbed)
      return absorbed;
  }
  for (const auto& run : runs_) absorbed_bytes_ += run->bytes.size();
  runs_.clear();
  return {};
}

Result<void> ChunkProjection::absorb(const Record& record) {
  if (record.position <= absorbed_) return {};
  // The names are durable before the mark passes them, so the catalog needs no position of its own.
  auto done = catalog_.add_materials(record.first_material, record.materials);
  if (done && record.publication) {
    done = write_edits().and_then([&] { return write_publication(*record.publication, record.position); });
  }
  if (!done) return done;
  auto edit = record.edits.begin();
  for (const RecordedChunk& chunk : record.chunks) {
    Unwritten& unwritten = unwritten_[chunk.pos];
    unwritten.version = chunk.version;
    for (const auto end = edit + chunk.edit_count; edit != end; ++edit)
      unwritten.edits.push_back({edit->index, edit->after, edit->more});
  }
  for (const Entry& entry : record.entries) unwritten_entries_[entry.key] = entry.value;
  absorbed_ = record.position;
  return {};
}

Result<void> ChunkProjection::write() {
  const std::lock_guard lock(mutex_);
  return absorb().and_then([&] { return write_edits(); }).map([&] {
    waiting_bytes_ -= std::exchange(absorbed_bytes_, 0);
  });
}

Result<void> ChunkProjection::write_batch(JournalPosition mark, const std::function<Result<void>(ChunkWriter&)>& fill) {
  ChunkWriter writer(store_);
  auto written =
      (store_failed_ ? store_.resume() : Result<void>()).and_then([&] { return fill(writer); }).and_then([&] {
        return writer.finish(mark);
      });
  store_failed_ = !written;
  if (written) position_ = mark;
  return written;
}

Result<void> ChunkProjection::change(ChunkWriter& writer, ChunkPos pos, const Change& make) {
  record_.clear();
  auto made =
      writer.read(pos).and_then([&](const std::optional<ChunkRecord>& stored) { return make(stored, record_); });
  if (made) return record_.empty() ? made : writer.write(pos, record_);
  if (made.error().code != Errc::corrupt) return chunk_error(pos, made.error());
  // The chunk is lost either way, and waiting for it would stop the whole world's saving. It stays marked as damaged.
  environment_.log("changes are dropped for " + chunk_error(pos, made.error()).value().message);
  return {};
}

Result<void> ChunkProjection::write_edits() {
  if (absorbed_ == position_) return {};
  // Likewise before the mark. A replay sets them again, and ends at the same values.
  if (auto kept = catalog_.put_entries(unwritten_entries_); !kept) return kept;
  unwritten_entries_.clear();
  const auto fill = [&](ChunkWriter& writer) -> Result<void> {
    for (const auto& entry : unwritten_) {
      const Unwritten& unwritten = entry.second;
      auto changed = change(writer, entry.first, [&](const std::optional<ChunkRecord>& stored, Buffer& out) {
        if (stored && stored->version.count >= unwritten.version.count) return Result<void>();
        return overlays_.edit(stored, unwritten.edits, unwritten.version, out);
      });
      if (!changed) return changed;
    }
    return {};
  };
  return write_batch(absorbed_, fill).map([&] { unwritten_ = {}; });
}

// After a crash the patches are laid again from the first, which gives the same voxels however far they had come.
Result<void> ChunkProjection::write_publication(const Publication& publication, JournalPosition position) {
  const auto fill = [&](ChunkWriter& writer) {
    return stages_.read(publication.stage, [&](const PatchView& patch) {
      return change(writer, patch.pos, [&](const std::optional<ChunkRecord>& stored, Buffer& out) {
        return overlays_.patch(stored, patch, publication.ids, run_, out);
      });
    });
  };
  return write_batch(position, fill).map([&] { stages_.remove(publication.stage); });
}

Result<void> ChunkProjection::read(std::span<const ChunkPos> chunks, const std::function<bool(Bytes)>& visit) {
  const std::lock_guard lock(mutex_);
  if (auto absorbed = absorb(); !absorbed) return absorbed;
  Buffer bytes;
  for (const ChunkPos pos : chunks) {
    const Unwritten* unwritten = find_in(unwritten_, pos);
    record_.clear();
    const auto found = read_record(store_, pos, bytes).and_then([&](const std::optional<ChunkRecord>& stored) {
      if (unwritten != nullptr) return overlays_.edit(stored, unwritten->edits, unwritten->version, record_);
      if (stored) std::swap(record_, bytes);
      return Result<void>();
    });
    if (!found) return chunk_error(pos, found.error());
    if (!visit(record_)) break;
  }
  return {};
}

Result<std::vector<ChunkPos>> ChunkProjection::list(const ChunkBox& box) {
  const std::lock_guard lock(mutex_);
  std::vector<ChunkPos> chunks;
  const auto add_stored = [&](ChunkPos pos) {
    if (!unwritten_.contains(pos)) chunks.push_back(pos);
    return true;
  };
  if (auto listed = absorb().and_then([&] { return store_.keys(box, add_stored); }); !listed)
    return fail(listed.error());
  for (const auto& entry : unwritten_) {
    if (box.contains(entry.first)) chunks.push_back(entry.first);
  }
  return chunks;
}

}  // namespace worldhold::world
