#include "repair.hpp"

#include <algorithm>
#include <limits>

#include "fold.hpp"

namespace worldhold::store {
namespace {

/// One of a chunk's records, as found in a file or named by the old index.
struct Finding {
  Change change;
  std::uint64_t stamp;
  bool sound;
};

class Rebuild {
 public:
  Rebuild(const std::filesystem::path& path, const Options& options)
      : session_(std::make_shared<Session>(path, options, counters_)), folder_(session_->folder) {}

  Result<Report> run() {
    if (auto loaded = load_manifest(folder_)) {
      manifest_ = std::move(*loaded);
    } else if (loaded.error().code != Errc::corrupt && loaded.error().code != Errc::not_found) {
      return fail(loaded.error());
    }
    const auto listing = folder_.disk().list(folder_.path());
    if (!listing) return fail(listing.error());
    if (std::ranges::none_of(*listing, [](const FileEntry& file) {
          return SegmentName::parse(file.name) || file.name == manifest_file;
        })) {
      return fail(Errc::not_found, "there is no store in " + folder_.path().string());
    }
    synced_ = load_synced(folder_).value_or(LogPosition{});
    if (manifest_) {
      synced_ = std::max(synced_, manifest_->checkpoint.log_end);
      mark_ = manifest_->checkpoint.mark;
      round_ = manifest_->checkpoint.round;
    }
    for (Segment* segment : adopt(*listing)) {
      if (auto scanned = scan(*segment); !scanned) return fail(scanned.error());
      segment->victim = true;
    }
    const bool index_sound = manifest_ && consult_index();
    for (const auto& [text, in_tail] : gaps_) {
      if (in_tail || !index_sound)
        report_.faults.push_back(text + ", and a chunk that lay there may be old or missing");
    }
    return save(choose()).map([&] { return report_; });
  }

 private:
  bool in_tail(SegmentName name) const {
    return name.role == Role::log && (!manifest_ || name.serial >= manifest_->checkpoint.log_end.serial);
  }

  /// The segments that may hold something, oldest first within each role.
  std::vector<Segment*> adopt(const std::vector<FileEntry>& listing) {
    Segments& segments = session_->segments;
    if (manifest_) {
      for (const auto& entry : manifest_->segments) segments.adopt(entry.name, 0, entry.length, 0);
    }
    for (const auto& [file, bytes] : listing) {
      const auto name = SegmentName::parse(file);
      if (!name) continue;
      const Segment* known = segments.at(name->slot);
      const bool taken = known != nullptr && known->state == Segment::State::used;
      const auto size = static_cast<std::uint32_t>(std::min<std::uint64_t>(bytes, segment_bytes_max));
      if (taken ? known->name == *name : !manifest_ || in_tail(*name)) {
        segments.adopt(*name, 0, taken && !in_tail(*name) ? known->length.load() : size, size);
      }
      note_serial(*name);
    }
    std::vector<Segment*> all = segments.in(Segment::State::used);
    for (const Segment* segment : all) note_serial(segment->name);
    std::ranges::sort(all, {},
                      [](const Segment* segment) { return std::pair(segment->name.role, segment->name.serial); });
    return all;
  }

  void note_serial(SegmentName name) { last_serial_ = std::max(last_serial_, name.serial); }

  void note_gap(const Segment& segment, std::uint32_t from, std::uint32_t to) {
    // Pages are made anew anyway.
    if (from >= to || segment.name.role == Role::index) return;
    const bool unindexed =
        in_tail(segment.name) && (!manifest_ || LogPosition{segment.name.serial, to} > manifest_->checkpoint.log_end);
    gaps_.emplace_back("bytes " + std::to_string(from) + " to " + std::to_string(to) + " of " +
                           (folder_.path() / segment.name.file()).string() + " cannot be read",
                       unindexed);
  }

  Result<void> scan(Segment& segment) {
    const SegmentName name = segment.name;
    const bool is_log = name.role == Role::log;
    // Past what is known to be durable, the first bad record is where a crash cut the log off.
    const auto may_be_torn = [&](std::uint32_t offset) {
      return is_log && manifest_ && LogPosition{name.serial, offset} >= synced_;
    };
    if (may_be_torn(0) && name.serial > synced_.serial && name.serial != log_goes_on_in_) return {};
    Bytes file;
    if (segment.file_bytes > 0) {
      const auto start = session_->segments.map(segment);
      if (!start) return fail(start.error());
      file = {*start, std::min(segment.length.load(), segment.file_bytes.load())};
      segment.mapping.load()->read_ahead(0, file.size());
    }
    std::uint32_t understood = 0;
    for (std::uint32_t offset = 0; offset < file.size();) {
      const auto record = scan_record(file, segment.seed, offset, value_);
      const bool sound = record && record->sound;
      if (!sound && may_be_torn(offset)) break;
      // Among bytes that are searched one by one, a header's short checksum alone would fit by chance.
      if (!sound && (!record || offset != understood)) {
        ++offset;
        continue;
      }
      note_gap(segment, understood, offset);
      if (record->header.kind == Kind::end) {
        log_goes_on_in_ = name.serial + 1;
        return {};
      }
      take(segment, offset, *record);
      understood = offset += record->bytes;
    }
    // What else lies at a file's end may just be left from its earlier use.
    std::uint32_t known_end = manifest_ ? segment.length.load() : 0;
    if (is_log && name.serial == synced_.serial) known_end = synced_.offset;
    if (is_log && name.serial < synced_.serial) known_end = std::max(segment.length.load(), understood + 1);
    if (!is_log || name.serial <= synced_.serial) note_gap(segment, understood, known_end);
    return {};
  }

  void take(const Segment& segment, std::uint32_t offset, const Scanned& record) {
    const Header& header = record.header;
    round_ = std::max(round_, round_of(header.stamp));
    if (header.kind != Kind::note) {
      const Ref ref = Ref::to(segment.name.slot, offset, record.bytes, header.kind == Kind::erasure);
      (segment.name.role == Role::log ? batch_ : findings_)
          .push_back({{key_of(header.pos), ref}, header.stamp, record.sound});
    }
    if (segment.name.role != Role::log || !header.ends_batch) return;
    findings_.insert(findings_.end(), batch_.begin(), batch_.end());
    batch_.clear();
    if (header.kind == Kind::note && record.sound && in_tail(segment.name))
      mark_ = ByteReader(value_).fixed<std::uint64_t>();
  }

  /// The old index can name a chunk whose newest record is beyond recognition. True if all its pages are sound.
  bool consult_index() {
    const Checkpoint& saved = manifest_->checkpoint;
    const View old{std::make_shared<Version>(Version{session_, std::make_shared<Pending>(0, 0), nullptr, saved})};
    bool sound = true;
    const auto each = [&](Change change) {
      findings_.push_back({change, checkpoint_stamp(saved.round), session_->read(change, value_).has_value()});
      return true;
    };
    old.walk_ahead(everywhere, each, [&](KeyRange, const Error&) { sound = false; });
    return sound;
  }

  /// The newest sound record of each chunk that has not been erased.
  std::shared_ptr<Pending> choose() {
    // They were found in the order of the log, which decides between equal stamps.
    std::ranges::stable_sort(findings_, {},
                             [](const Finding& found) { return std::pair(found.change.key, found.stamp); });
    auto chosen = std::make_shared<Pending>(findings_.size(), 0);
    for (auto first = findings_.begin(), end = first; first != findings_.end(); first = end) {
      const Key key = first->change.key;
      end = std::find_if(first, findings_.end(), [&](const Finding& found) { return found.change.key != key; });
      auto best = end;
      while (best != first && !best[-1].sound && best[-1].change.ref.is_value()) --best;
      const bool saved = best != first && best[-1].change.ref.is_value();
      if (saved) chosen->add(best[-1].change);
      if (best == end) {
        report_.sound_chunks += saved ? 1 : 0;
        continue;
      }
      report_.damaged_chunks.push_back(pos_of(key));
      report_.faults.push_back("chunk " + to_string(pos_of(key)) + " could not be saved, and " +
                               (saved ? "is back at an older value" : "is gone"));
    }
    return chosen;
  }

  Result<void> save(std::shared_ptr<Pending> chosen) {
    // No new file may share a serial, and so its checksums, with an old one, nor seem to continue the old log.
    const std::uint64_t serial = std::max(last_serial_, synced_.serial) + 1;
    Appender log(folder_, session_->segments, Role::log);
    log.continue_from(serial, nullptr);
    const Ref marker = log.append({Kind::note, {}, log_stamp(round_ + 1), sizeof mark_}, round_ + 1,
                                  [&](MutableBytes out, std::uint64_t) { worldhold::save(out.data(), mark_); });
    log.sync();
    if (!folder_.ok()) return folder_.status();
    session_->log.continue_from(*session_->segments.at(marker.slot()));
    session_->data.continue_from(serial, nullptr);
    session_->index.continue_from(serial, nullptr);
    folder_.remove(manifest_draft_file);
    // All is copied, so that one new manifest leaves behind every damaged byte and every record that lost.
    Sweep all{0, std::numeric_limits<std::int64_t>::max()};
    return session_->save(fold(*session_, {round_ + 1, std::move(chosen), mark_, {log.serial(), marker.end()}}, all));
  }

  Counters counters_{};
  const std::shared_ptr<Session> session_;
  Folder& folder_;
  std::optional<Manifest> manifest_;
  LogPosition synced_;
  std::uint64_t mark_ = 0, round_ = 0, last_serial_ = 0, log_goes_on_in_ = 0;
  std::vector<Finding> findings_, batch_;
  /// What could not be read, and whether no index ever covered it.
  std::vector<std::pair<std::string, bool>> gaps_;
  Report report_;
  Buffer value_;
};

}  // namespace

Result<Report> rebuild(const std::filesystem::path& folder, const Options& options) {
  return Rebuild(folder, options).run();
}

}  // namespace worldhold::store
