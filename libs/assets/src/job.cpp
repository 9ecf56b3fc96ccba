#include "job.hpp"

#include <algorithm>

namespace worldhold::assets {
namespace {

/// Blobs that a job waits for at once. It bounds memory, and at 500 bytes each still fills a long, fast link.
constexpr std::size_t claims_max = 16384;
/// The work of one turn, in blobs looked for or pages of memory filled: a few milliseconds.
constexpr std::size_t effort_max = 2048;

/// Stands for an asset's number in claims on pages, and for an offset in claims on lists of pieces.
constexpr std::uint32_t walk_number = 0;
constexpr std::uint64_t list_offset = UINT64_MAX;

}  // namespace

Job::State Job::advance(const std::shared_ptr<Manifest>& newest) {
  if (!run_ || std::exchange(outdated_, false)) begin_run(newest);
  return work();
}

void Job::begin_run(std::shared_ptr<Manifest> manifest) {
  if (run_) spec_.receiver->restart();
  wants_.change_claims(id_, std::nullopt);
  const Version version = manifest->root().version;
  run_ = std::make_unique<Run>(Run{Walk(store_, std::move(manifest), spec_.request)});
  run_->progress.version = version;
}

Job::State Job::work() {
  for (std::size_t effort = 0; effort < effort_max && !outdated_; ++effort) {
    if (run_->claims >= claims_max) return State::waiting_for_network;
    if (!run_->unsought.empty()) {
      if (!seek(effort)) return State::waiting_for_cache;
      continue;
    }
    Walk::Stride stride = run_->walk.step(priority().urgency);
    const std::size_t claims = run_->claims + stride.wanted.size();
    take(stride);
    if (run_->claims < claims) continue;  // Some were lost on the spot, so nothing would wake the job.
    effort += stride.entries.size();
    using Stride = Walk::Stride::State;
    if (stride.state == Stride::waiting_for_cache) return State::waiting_for_cache;
    if (stride.state == Stride::waiting_for_network) return State::waiting_for_network;
    if (stride.state == Stride::finished) return run_->active.empty() ? finish() : State::waiting_for_network;
  }
  return State::runnable;
}

Job::State Job::finish() {
  const std::vector<Root>& roots = run_->walk.manifest().roots();
  const std::optional<Error>& failure = run_->first_failure;
  if (failure && failure->code == Errc::unavailable && !offline_) offline_ = failure;
  if (failure && offline_ && roots.size() > 1 && names_one_asset(spec_.request) &&
      spec_.request.goal == Request::Goal::deliver) {
    begin_run(std::make_shared<Manifest>(std::vector(roots.begin() + 1, roots.end())));
    return State::runnable;
  }

  Result<void> outcome;
  if (failure) outcome = fail(names_one_asset(spec_.request) ? offline_.value_or(*failure) : *failure);
  const bool pinning = !spec_.pin_group.empty();
  if (outcome && pinning) store_.cache().release(spec_.pin_group, run_->progress.version);
  if (outcome && spec_.request.goal == Request::Goal::store) outcome = store_.cache().flush(pinning);
  spec_.receiver->done(outcome, progress());
  return State::finished;
}

void Job::take(Walk::Stride& stride) {
  for (const Hash& source : stride.sources) pin(source);
  for (const Blob& blob : stride.wanted) want(blob, Cache::Kind::manifest, walk_number, 0);
  for (Entry& entry : stride.entries) begin(std::move(entry));
  if (stride.failure) report({++run_->last_number, stride.failure->first}, stride.failure->second);
}

void Job::begin(Entry entry) {
  const std::uint32_t number = ++run_->last_number;
  Active& asset = run_->active[number] = {.entry = std::move(entry)};
  asset.bytes_missing = asset.entry.size;
  ++run_->progress.assets_total;
  run_->progress.bytes_total += asset.entry.size;

  const auto begun = check_name(asset.entry.name).and_then([&] {
    return spec_.receiver->begin({number, asset.entry.name, asset.entry.size});
  });
  if (!begun || asset.entry.size == 0 || spec_.request.goal == Request::Goal::list) return end(number, begun);
  run_->unsought.push_back(number);
}

bool Job::seek(std::size_t& effort) {
  const std::uint32_t number = run_->unsought.front();
  const auto found = run_->active.find(number);
  if (found == run_->active.end()) {
    run_->unsought.pop_front();
    return true;
  }
  Active& asset = found->second;
  const bool is_list = asset.entry.kind == Entry::Kind::pieces && asset.pieces.empty();
  const Blob blob = asset.pieces.empty() ? asset.entry.blob : asset.pieces[asset.next_piece];
  const Cache::Kind kind = is_list ? Cache::Kind::manifest : Cache::Kind::content;

  Presence presence = Presence::absent;
  if (is_list || spec_.recheck || spec_.request.goal == Request::Goal::deliver) {
    presence = store_.read(blob, kind, plain_);
    if (presence == Presence::here) effort += blob.size / 4096;
  } else if (store_.cache().contains(blob.hash)) {
    presence = Presence::here;
  }
  if (presence == Presence::later) return false;
  pin(blob.hash);

  const std::uint64_t offset = is_list ? list_offset : asset.next_offset;
  if (!asset.pieces.empty()) asset.next_offset += blob.size;
  if (asset.pieces.empty() || ++asset.next_piece == asset.pieces.size()) run_->unsought.pop_front();
  if (presence == Presence::absent) {
    want(blob, kind, number, offset);
  } else if (is_list) {
    take_list(number, plain_);
  } else {
    take_piece(number, offset, blob.size, plain_);
  }
  return true;
}

void Job::want(const Blob& blob, Cache::Kind kind, std::uint32_t number, std::uint64_t offset) {
  const Claim claim{id_, priority(), number, offset};
  ++run_->claims;
  if (offline_) return lost(claim, blob, *offline_);
  if (spec_.request.goal == Request::Goal::check) return lost(claim, blob, {Errc::not_found, "it is not in the cache"});
  if (spec_.while_there_is_room && number != walk_number && store_.cache().room() < wants_.bytes() + blob.stored_size) {
    run_->walk.stop();
    return lost(claim, blob, {Errc::disk_full, "the cache is full"});
  }
  if (!wants_.add(blob, kind, claim)) {
    lost(claim, blob, {Errc::corrupt, "the manifest puts two things in one place: publish it again"});
  }
}

void Job::arrived(const Claim& claim, const Blob& blob, Bytes plain, const Result<void>& cached) {
  --run_->claims;
  const bool unstored = !cached && spec_.request.goal == Request::Goal::store;
  // With no room for one there is none for the rest, and fetching them all would only waste the link.
  if (unstored) run_->walk.stop();
  if (claim.asset == walk_number) {
    if (unstored) report({++run_->last_number}, cached.error());
    return run_->walk.settle(blob, std::nullopt);
  }
  if (run_->active.count(claim.asset) == 0) return;
  if (unstored) return end(claim.asset, cached);
  if (claim.offset == list_offset) return take_list(claim.asset, plain);
  take_piece(claim.asset, claim.offset, blob.size, plain);
}

void Job::lost(const Claim& claim, const Blob& blob, const Error& error) {
  --run_->claims;
  if (outdated_) return;
  if (claim.asset == walk_number) return run_->walk.settle(blob, error);
  if (run_->active.count(claim.asset) != 0) end(claim.asset, fail(error));
}

void Job::take_list(std::uint32_t number, Bytes list) {
  Active& asset = run_->active[number];
  auto pieces = decode_pieces(list, asset.entry.size);
  if (!pieces) return end(number, fail(pieces.error()));
  asset.pieces = std::move(*pieces);
  run_->unsought.push_front(number);
}

void Job::take_piece(std::uint32_t number, std::uint64_t offset, std::uint32_t size, Bytes plain) {
  Active& asset = run_->active[number];
  Result<void> taken;
  if (spec_.request.goal == Request::Goal::deliver) {
    taken = spec_.receiver->piece({number, asset.entry.name, asset.entry.size}, offset, plain);
  }
  asset.bytes_missing -= size;
  run_->progress.bytes_done += size;
  if (!taken || asset.bytes_missing == 0) end(number, taken);
}

void Job::end(std::uint32_t number, const Result<void>& outcome) {
  const auto node = run_->active.extract(number);
  const Active& active = node.mapped();
  const Asset asset{number, active.entry.name, active.entry.size};
  ++run_->progress.assets_done;
  run_->progress.bytes_done += active.bytes_missing;
  const Result<void> completed = outcome ? spec_.receiver->complete(asset) : outcome;
  if (!completed) report(asset, completed.error());
}

void Job::report(const Asset& asset, const Error& cause) {
  const Error error = asset.name.empty() ? cause : fail(asset.name, cause).value();
  ++run_->progress.failures;
  if (!run_->first_failure) run_->first_failure = error;
  if (!offline_) spec_.receiver->failed(asset, error);
}

void Job::pin(const Hash& hash) {
  if (!spec_.pin_group.empty()) store_.cache().pin(spec_.pin_group, run_->progress.version, hash);
}

void Job::reprioritise(Priority priority) {
  spec_.request.priority = priority;
  wants_.change_claims(id_, priority);
}

Progress Job::progress() const {
  if (!run_) return {};
  Progress progress = run_->progress;
  progress.assets_total = std::max(progress.assets_total, run_->walk.assets_expected());
  progress.bytes_total = std::max(progress.bytes_total, run_->walk.bytes_expected());
  return progress;
}

}  // namespace worldhold::assets
