#include "session.hpp"

#include "guard.hpp"

namespace worldhold::store {

Session::Session(const std::filesystem::path& path, const Options& options, Counters& counters)
    : folder(disk_of(options), path, counters),
      segments(folder, options.segment_bytes),
      log(folder, segments),
      data(folder, segments, Role::data),
      index(folder, segments, Role::index) {
  install_bus_guard();
}

Result<void> Session::read_verified(Ref ref, Key key, Buffer& value, Header* header) const {
  Segment* segment = segments.at(ref.slot());
  if (segment == nullptr) return fail(Errc::corrupt, "the index has lost its place");
  const std::uint64_t salt = salt_at(segment->seed, ref.offset());
  if (ref.end() > segment->length && log.read(ref, salt, key, value, header)) return {};
  if (ref.end() > segment->length) return fail(Errc::corrupt, "the index leads outside the store's files");
  const auto start = segments.map(*segment);
  if (!start) return fail(start.error());
  if (ref.bytes() > 32 << 10) segments.read_ahead(std::array{Change{key, ref}});
  if (read_record({*start + ref.offset(), ref.bytes()}, salt, key, value, header)) return {};
  return fail(Errc::corrupt,
              (folder.path() / segment->name.file()).string() + " is damaged at byte " + std::to_string(ref.offset()));
}

Result<void> Session::read(Change change, Buffer& value, Header* header) const {
  auto done = read_verified(change.ref, change.key, value, header);
  if (done) return done;
  value.clear();
  return fail("cannot read chunk " + to_string(pos_of(change.key)), done.error());
}

Result<void> Session::read_page(Ref ref, KeyRange range, Page& page, Buffer& scratch) const {
  if (auto done = read_verified(ref, note_key, scratch, nullptr); !done) return done;
  if (page.decode(scratch, salt_at(segments.at(ref.slot())->seed, ref.offset())) && range.contains(page.first) &&
      range.contains(page.range().last)) {
    return {};
  }
  return fail(Errc::corrupt, "an index page is out of place");
}

Ref Session::peek(Ref root, Key key) const {
  Ref ref = root;
  const bool arrived = guarded([&] {
    for (int level = root_level + 1; level > 0;) {
      const Segment* segment = segments.at(ref.slot());
      if (!ref || segment == nullptr || ref.end() > segment->length) return false;
      const std::uint8_t* start = segment->data.load(std::memory_order_acquire);
      if (start == nullptr) return false;
      ref = peek_page({start + ref.offset(), ref.bytes()}, salt_at(segment->seed, ref.offset()), key, level);
    }
    return true;
  });
  return arrived ? ref : Ref{};
}

Result<void> Session::save(const Checkpoint& next) {
  data.sync();
  index.sync();
  if (auto synced = log.sync(next.log_end); !synced) return synced;

  Manifest manifest{next, data.serial(), index.serial()};
  std::vector<Segment*> unused;
  for (Segment* segment : segments.in(Segment::State::used)) {
    const SegmentName name = segment->name;
    if (name.role == Role::log && name.serial > next.log_end.serial) continue;
    const bool is_log_head = name.role == Role::log && name.serial == next.log_end.serial;
    if (segment->live_bytes > 0 || is_log_head || segment == data.head() || segment == index.head()) {
      const std::uint32_t length = is_log_head ? next.log_end.offset : segment->length.load();
      manifest.segments.push_back({name, segment->first_stamp, length, segment->live_bytes});
    } else {
      unused.push_back(segment);
    }
  }
  save_manifest(folder, manifest);
  if (!folder.ok()) return folder.status();
  saved = next;
  for (Segment* segment : unused) segments.retire(*segment, next.round);
  ++folder.counters().checkpoints;
  return {};
}

void Session::trim_heads() {
  log.trim();
  data.trim();
  index.trim();
}

Result<std::shared_ptr<void>> lock_store(const std::filesystem::path& folder, const Options& options) {
  if (options.segment_bytes < 1024 || options.segment_bytes > segment_bytes_max) {
    return fail(Errc::invalid_argument, "segment_bytes must be from 1,024 to 16,777,216");
  }
  if (options.pending_max < 1 || options.pending_max > 1 << 26) {
    return fail(Errc::invalid_argument, "pending_max must be from 1 to 67,108,864");
  }
  if (options.create) {
    if (auto made = disk_of(options).make_folder(folder); !made) return fail(made.error());
  }
  return disk_of(options).lock(folder);
}

}  // namespace worldhold::store
