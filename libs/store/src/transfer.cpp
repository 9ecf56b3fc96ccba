#include "transfer.hpp"

#include "batch_writer.hpp"

namespace worldhold::store {
namespace {

constexpr std::string_view octant_magic = "WHOCTANT";
/// The magic, the version, the level and the first key. Their hash seeds the records' checksums.
constexpr std::size_t preamble_bytes = 8 + 4 + 1 + 8;
constexpr std::size_t transfer_piece_bytes = 1 << 20;

Result<KeyRange> range_of(Octant octant) {
  if (!in_world(octant.inside)) return outside_the_world(octant.inside);
  if (octant.level < 0 || octant.level > axis_bits) {
    return fail(Errc::invalid_argument, "an octant's level must be from 0 to 21");
  }
  return KeyRange::around(key_of(octant.inside), 3 * octant.level);
}

class OctantFile {
 public:
  static Result<OctantFile> open(Disk& disk, const std::filesystem::path& path) {
    const auto bytes = disk.size(path);
    if (!bytes) return fail(bytes.error());
    auto mapping = disk.map(path, *bytes);
    if (!mapping) return fail(mapping.error());
    OctantFile file;
    file.name_ = path.string();
    file.mapping_ = std::move(*mapping);
    file.bytes_ = {file.mapping_->data(), *bytes};

    Buffer preamble;
    if (*bytes < preamble_bytes || !copy_mapped(file.bytes_.first(preamble_bytes), preamble) ||
        !text_of(preamble).starts_with(octant_magic)) {
      return fail(Errc::invalid_argument, file.name_ + " is not an exported octant");
    }
    ByteReader in(Bytes(preamble).subspan(octant_magic.size()));
    if (auto known = check_format(file.name_, in.fixed<std::uint32_t>()); !known) return fail(known.error());
    const int level = std::min<int>(in.fixed<std::uint8_t>(), axis_bits);
    file.range_ = KeyRange::around(in.fixed<Key>() % key_end, 3 * level);
    file.seed_ = hash_bytes(preamble);
    return file;
  }

  KeyRange range() const { return range_; }

  /// Returns the number of chunks.
  Result<std::uint64_t> read(const std::function<void(const Header&, Bytes)>& visit) const {
    Buffer value;
    std::size_t offset = preamble_bytes, fetched = 0;
    for (std::uint64_t count = 0;; ++count) {
      for (; fetched < std::min(offset + transfer_piece_bytes, bytes_.size()); fetched += transfer_piece_bytes) {
        mapping_->read_ahead(fetched, transfer_piece_bytes);
      }
      const auto record = scan_record(bytes_, seed_, offset, value);
      if (!record || !record->sound) break;
      if (record->header.kind == Kind::end) return count;
      if (record->header.kind != Kind::value || !range_.contains(key_of(record->header.pos))) break;
      visit(record->header, value);
      offset += record->bytes;
    }
    return fail(Errc::corrupt, name_ + " is damaged or cut short at byte " + std::to_string(offset));
  }

 private:
  std::string name_;
  std::unique_ptr<Mapping> mapping_;
  Bytes bytes_;
  KeyRange range_{};
  std::uint64_t seed_ = 0;
};

Result<std::uint64_t> for_each_key(const View& view, KeyRange range, const std::function<void(Key)>& visit) {
  FirstError errors;
  std::uint64_t count = 0;
  const auto each = [&](Change change) {
    if (change.ref.is_value()) visit(change.key);
    count += change.ref.is_value() ? 1 : 0;
    return true;
  };
  view.walk(range.box(), each, errors.for_losses());
  return errors.result().map([&] { return count; });
}

/// Puts the `count` chunks of `file`, if any, in the place of all that the range holds, and returns how many that was.
/// The records bypass the log: they appear with one checkpoint, so their size takes no memory and needs no recovery.
Result<std::uint64_t> replace_range(Engine& engine, KeyRange range, const OctantFile* file, std::uint64_t count) {
  // A failure from within the checkpoint would stop all writers, so look for damage first.
  auto replaced = for_each_key(engine.versions().view(), range, [](Key) {});
  if (!replaced) return replaced;
  const auto amended = engine.amend([&](const View& before, Round& round) -> Result<void> {
    Session& session = *before.version->session;
    std::vector<Key> old_keys;
    replaced = for_each_key(before, range, [&](Key key) { old_keys.push_back(key); });
    if (!replaced) return fail(replaced.error());
    const auto changes = std::make_shared<Pending>(round.changes->size() + old_keys.size() + count, 0);
    for (Pending::Sorted logged(*round.changes); logged.next_key() != key_end;) changes->add(logged.take());
    round.changes = changes;

    const std::uint64_t stamp = checkpoint_stamp(round.number);
    const auto put = [&](Header header, Bytes value) {
      header.stamp = stamp;
      if (count-- > 0) changes->add({key_of(header.pos), session.data.append(header, round.number, value)});
    };
    if (auto read = file != nullptr ? file->read(put) : 0; !read) return fail(read.error());
    for (const Key key : old_keys) {
      const Ref now = changes->find(key, Pending::latest);
      if (now && session.segments.at(now.slot())->name.role == Role::data) continue;
      changes->add({key, session.index.append({Kind::erasure, pos_of(key), stamp}, round.number, Bytes{})});
    }
    // The fold may go on to copy them.
    session.data.sync();
    session.index.sync();
    return {};
  });
  return amended.and_then([&] { return replaced; });
}

}  // namespace

Result<std::uint64_t> write_octant(const View& view, Octant octant, const std::filesystem::path& file) {
  const auto range = range_of(octant);
  if (!range) return fail(range.error());
  const Session& session = *view.version->session;
  Disk& disk = session.folder.disk();
  if (disk.size(file)) return fail(Errc::conflict, file.string() + " already exists");

  Counters uncounted{};
  Folder folder(disk, file.has_parent_path() ? file.parent_path() : ".", uncounted);
  const std::string name = file.filename().string(), draft_name = name + ".part";
  const auto draft = folder.open(draft_name);
  folder.truncate(draft.get(), 0);

  Buffer out, value;
  ByteWriter(out).raw(bytes_of(octant_magic));
  ByteWriter(out).fixed(format_version);
  ByteWriter(out).fixed(static_cast<std::uint8_t>(octant.level));
  ByteWriter(out).fixed(range->first);
  const std::uint64_t seed = hash_bytes(out);
  std::uint64_t written = 0, count = 0;
  const auto append = [&](const Header& header, Bytes bytes) {
    const std::size_t at = out.size();
    out.resize(at + header.record_bytes());
    write_record(&out[at], header, bytes, salt_at(seed, written + at));
    if (out.size() < transfer_piece_bytes && header.kind != Kind::end) return;
    folder.write(draft.get(), std::exchange(written, written + out.size()), out);
    out.clear();
  };
  const auto each = [&](Change change) {
    if (!change.ref.is_value()) return true;
    if (auto read = session.read(change, value); !read) folder.fail_with(read.error());
    append({Kind::value, pos_of(change.key), 0, static_cast<std::uint32_t>(value.size())}, value);
    ++count;
    return folder.ok();
  };
  view.walk_ahead(range->box(), each,
                  [&](KeyRange lost, const Error& cause) { folder.fail_with(loss_of(lost, cause)); });
  append({Kind::end}, {});
  folder.sync(draft.get());
  folder.rename(draft_name, name);
  folder.sync_names();
  if (!folder.ok()) std::ignore = disk.remove(folder.path() / draft_name);
  return folder.status().map([&] { return count; });
}

Result<std::uint64_t> read_octant(Engine& engine, const std::filesystem::path& file) {
  const auto source = OctantFile::open(engine.versions().view().version->session->folder.disk(), file);
  if (!source) return fail(source.error());
  auto count = source->read([](const Header&, Bytes) {});
  if (!count) return count;
  return replace_range(engine, source->range(), &*source, *count).map([&](std::uint64_t) { return *count; });
}

Result<std::uint64_t> erase_octant(Engine& engine, Octant octant) {
  return range_of(octant).and_then([&](KeyRange range) { return replace_range(engine, range, nullptr, 0); });
}

}  // namespace worldhold::store
