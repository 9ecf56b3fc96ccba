#include "recovery.hpp"

#include <algorithm>
#include <map>

#include "cleaner.hpp"

namespace worldhold::store {
namespace {

class Recovery {
 public:
  Recovery(Session& session, const Options& options) : session_(session), folder_(session.folder), options_(options) {}

  Result<Round> run() {
    const auto listing = folder_.disk().list(folder_.path());
    if (!listing) return fail(listing.error());
    for (const auto& [name, bytes] : *listing) {
      if (SegmentName::parse(name) || name.ends_with(spare_suffix) || name == manifest_draft_file)
        strays_[name] = bytes;
    }
    const auto manifest = load_or_create();
    if (!manifest) return fail(manifest.error());
    const auto synced = load_synced(folder_);
    if (!synced) return fail(synced.error());
    synced_ = std::max(*synced, manifest->checkpoint.log_end);

    adopt(*manifest);
    if (auto replayed = replay(); !replayed) return fail(replayed.error());
    settle();
    return finish();
  }

 private:
  Result<Manifest> load_or_create() {
    auto manifest = load_manifest(folder_);
    if (manifest) return manifest;
    const Error& error = manifest.error();
    if (error.code == Errc::corrupt) return fail(error.code, error.message + repair_advice);
    if (error.code != Errc::not_found) return manifest;
    strays_.erase(manifest_draft_file);
    if (!strays_.empty())
      return fail(Errc::corrupt, (folder_.path() / manifest_file).string() + " is missing" + repair_advice);
    if (!options_.create) return fail(Errc::not_found, "there is no store in " + folder_.path().string());

    Manifest empty{.checkpoint = {.log_end = {1, 0}}, .segments = {{{Role::log, 1, 1}, log_stamp(1)}}};
    folder_.remove(manifest_draft_file);
    save_manifest(folder_, empty);
    return folder_.status().map([&] { return empty; });
  }

  /// The size of a file that turns out to be in use.
  std::uint64_t claim_file(const std::string& name) {
    const auto file = strays_.extract(name);
    return file ? file.mapped() : 0;
  }

  void adopt(const Manifest& manifest) {
    session_.saved = manifest.checkpoint;
    round_ = {manifest.checkpoint.round + 1, nullptr, manifest.checkpoint.mark, manifest.checkpoint.log_end};
    const std::array head_serials{round_.log_end.serial, manifest.data_serial, manifest.index_serial};
    for (const Manifest::Entry& entry : manifest.segments) {
      Segment& segment =
          session_.segments.adopt(entry.name, entry.first_stamp, entry.length, claim_file(entry.name.file()));
      segment.live_bytes = entry.live_bytes;
      const auto role = static_cast<std::size_t>(entry.name.role);
      if (entry.name.serial == head_serials[role]) heads_[role] = &segment;
    }
    session_.data.continue_from(manifest.data_serial, head(Role::data));
    session_.index.continue_from(manifest.index_serial, head(Role::index));
    ensure(head(Role::log) != nullptr, "a manifest lists the head of its log");
  }

  Segment*& head(Role role) { return heads_[static_cast<std::size_t>(role)]; }

  Segment* adopt_log_after(std::uint64_t serial) {
    for (const auto& file : strays_) {
      const auto name = SegmentName::parse(file.first);
      if (name && name->role == Role::log && name->serial == serial + 1) {
        return &session_.segments.adopt(*name, log_stamp(session_.saved.round + 1), 0, claim_file(name->file()));
      }
    }
    return nullptr;
  }

  Result<void> replay() {
    LogPosition at = round_.log_end;
    for (Segment* segment = head(Role::log); segment != nullptr; segment = adopt_log_after(at.serial - 1)) {
      tail_.push_back(segment);
      if (segment->file_bytes <= at.offset) break;
      const auto start = session_.segments.map(*segment);
      if (!start) return fail(start.error());
      const Bytes file(*start, segment->file_bytes);
      segment->mapping.load()->read_ahead(at.offset, file.size() - at.offset);
      if (at.serial >= synced_.serial) write_again(*segment, file);
      if (!replay_segment(*segment, file, at)) break;
      at = {at.serial + 1, 0};
    }
    if (at >= synced_) return {};
    return fail(Errc::corrupt, "the log of " + folder_.path().string() + " is damaged at byte " +
                                   std::to_string(at.offset) + " of segment " + std::to_string(at.serial) +
                                   repair_advice);
  }

  /// What a failed sync left in the page cache counts as written there, yet may never reach the disk. So all that is
  /// not known to be durable is written once more before it is believed.
  void write_again(const Segment& segment, Bytes file) {
    constexpr std::size_t piece = 256 << 10;
    std::size_t offset = segment.name.serial == synced_.serial ? synced_.offset : 0;
    if (offset >= file.size()) return;
    const auto out = folder_.open(segment.name.file());
    for (; offset < file.size(); offset += piece) {
      if (!copy_mapped(file.subspan(offset, std::min(piece, file.size() - offset)), value_)) {
        return folder_.fail_with({Errc::io, "cannot read " + (folder_.path() / segment.name.file()).string()});
      }
      folder_.write(out.get(), offset, value_);
    }
    folder_.sync(out.get());
  }

  /// True if the log goes on in the next segment.
  bool replay_segment(const Segment& segment, Bytes file, LogPosition& at) {
    while (const auto record = scan_record(file, segment.seed, at.offset, value_)) {
      const Header& header = record->header;
      // A durable record that has gone bad still enters the index, so that reading its chunk is an error.
      if (!record->sound && (at >= synced_ || header.kind == Kind::note)) return false;
      if (header.kind == Kind::end) return true;
      if (header.kind == Kind::note) {
        batch_mark_ = ByteReader(value_).fixed<std::uint64_t>();
      } else {
        const bool erases = header.kind == Kind::erasure;
        changes_.push_back({key_of(header.pos), Ref::to(segment.name.slot, at.offset, record->bytes, erases)});
      }
      at.offset += record->bytes;
      folder_.counters().recovered_bytes += record->bytes;
      if (!header.ends_batch) continue;
      whole_changes_ = changes_.size();
      round_.number = std::max(round_.number, round_of(header.stamp));
      round_.mark = std::exchange(batch_mark_, std::nullopt).value_or(round_.mark);
      round_.log_end = at;
    }
    return false;
  }

  /// Removes every byte that is not accounted for, so that none can pass for a later write to the same place.
  void settle() {
    for (Segment* segment : tail_) {
      const std::uint64_t serial = segment->name.serial;
      if (serial == round_.log_end.serial) head(Role::log) = segment;
      if (serial <= round_.log_end.serial) {
        segment->length = serial < round_.log_end.serial ? segment->file_bytes.load() : round_.log_end.offset;
      } else {
        strays_[segment->name.file()] = 0;
        session_.segments.forget(*segment);
      }
    }
    session_.log.continue_from(*head(Role::log));
    const bool overlong =
        std::ranges::any_of(heads_, [](Segment* head) { return head != nullptr && head->file_bytes > head->length; });
    if (!overlong && strays_.empty() && round_.log_end == synced_) return;

    // The manifest that was read, and the names of the tail, may themselves not be durable yet.
    folder_.sync_names();
    const auto synced = folder_.open(synced_file);
    save_synced(folder_, synced.get(), round_.log_end);
    folder_.sync(synced.get());
    session_.trim_heads();
    for (const auto& file : strays_) folder_.remove(file.first);
    folder_.sync_names();
  }

  Round finish() {
    const auto count = static_cast<std::uint32_t>(whole_changes_);
    round_.changes = std::make_shared<Pending>(std::max(count, options_.pending_max),
                                               Allowance(session_.saved.totals, options_).round_bytes);
    for (const Change& change : std::span(changes_).first(count)) round_.changes->add(change, change.ref.bytes());
    return round_;
  }

  Session& session_;
  Folder& folder_;
  const Options& options_;
  /// The store's files that have not turned out to be in use, with their sizes.
  std::map<std::string, std::uint64_t> strays_;
  std::array<Segment*, role_count> heads_{};
  std::vector<Segment*> tail_;
  LogPosition synced_;
  Round round_;
  std::vector<Change> changes_;
  std::size_t whole_changes_ = 0;
  std::optional<std::uint64_t> batch_mark_;
  Buffer value_;
};

}  // namespace

Result<Round> recover(Session& session, const Options& options) { return Recovery(session, options).run(); }

}  // namespace worldhold::store
