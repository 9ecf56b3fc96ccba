#include "versions.hpp"

#include <algorithm>

namespace worldhold::assets {
namespace {

/// For answers that a longer wait is unlikely to change, and for a start without a network.
constexpr int brief_attempts = 3;
constexpr Duration reconnect_interval = std::chrono::seconds{30};

std::string roots_record(const FetchOptions& options) { return "roots " + options.source; }

}  // namespace

Versions::Versions(Link& link, Host host) : link_(link), host_(host) {
  if (auto roots = recall_roots(); !roots.empty()) newest_ = std::make_shared<Manifest>(std::move(roots));
  refresh(0, false);
}

std::vector<Root> Versions::recall_roots() const {
  const FetchOptions& options = link_.options();
  const Buffer record = host_.cache.recall(roots_record(options));
  std::vector<Root> roots;
  for (ByteReader in(record); !in.rest().empty();) {
    const auto root = decode_root(in.sized());
    if (root && options.key.value_or(root->key) == root->key) roots.push_back(*root);
  }
  return roots;
}

void Versions::refresh(Version least, bool suspicious) {
  if (least != 0 && newest_ && newest_->root().version >= least) return;
  least_ = std::max(least_, least);
  suspicious_ |= suspicious;
  if (std::exchange(refreshing_, true)) return;
  failures_ = 0;
  next_try_ = Instant{};
  if (!newest_) settled_ = false;
}

std::optional<Instant> Versions::pump(Instant now) {
  const FetchOptions& options = link_.options();
  if (transfer_ && transfer_->stall.deadline(options) <= now) retry(link_.stalled(root_path), now);
  if (next_try_ && *next_try_ <= now) {
    next_try_.reset();
    if (!std::exchange(refreshing_, true)) failures_ = 0;
    const std::string path = std::string(root_path) + (suspicious_ ? link_.fresh_query() : "");
    transfer_ = Transfer{link_.start({path}), StallWatch(now)};
  }
  std::optional<Instant> deadline = transfer_ ? transfer_->stall.deadline(options) : next_try_;
  if (newest_ && !settled_) {
    if (!patience_ends_) patience_ends_ = now + options.patience;
    settled_ = now >= *patience_ends_;
    if (!settled_) keep_earliest(deadline, patience_ends_);
  }
  return deadline;
}

void Versions::handle_reply(const Reply& reply, Instant now) {
  if (const auto setback = link_.judge(root_path, reply)) retry(*setback, now);
}

void Versions::handle_data(Bytes bytes, Instant now) {
  if (!transfer_) return;
  ByteWriter(transfer_->body).raw(bytes);
  if (transfer_->body.size() > root_bytes_max) handle_end("", now);
}

void Versions::handle_end(const std::string& failure, Instant now) {
  if (!transfer_) return;
  if (!failure.empty()) return retry(link_.cut(root_path, failure), now);
  const auto believed = believe(transfer_->body);
  if (believed) return finish(std::nullopt);
  suspicious_ = true;
  retry({Setback::Kind::refused, link_.error(believed.error().code, root_path, believed.error().message)}, now);
}

Result<void> Versions::believe(Bytes bytes) {
  const auto root = open_root(host_.algorithms, bytes);
  if (!root) return fail(root.error());

  // Another process may have pinned a key or seen a later version since this one began.
  std::vector<Root> roots = recall_roots();
  if (newest_ && (roots.empty() || roots.front().version < newest_->root().version)) roots = newest_->roots();
  const auto& given = link_.options().key;
  const PublicKey trusted = given.value_or(roots.empty() ? root->key : roots.front().key);
  if (root->key != trusted) {
    return fail(Errc::denied,
                "it is signed by the key " + to_hex(root->key) + ", not by " + to_hex(trusted) +
                    (given ? "" : ", which this cache saw first; if the key has changed, give the new one"));
  }

  if (roots.empty() || root->version > roots.front().version) {
    roots.insert(roots.begin(), *root);
    roots.resize(std::min(roots.size(), history_steps_max + 1));
    Buffer record;
    for (const Root& known : roots) ByteWriter(record).sized(encode_root(known));
    // A cache that cannot be written fails the requests that need it; the others can still be served.
    (void)host_.cache.remember(roots_record(link_.options()), record);
  }
  const Version expected = std::max(least_, roots.front().version);
  if (!newest_ || newest_->root().version < roots.front().version) {
    newest_ = std::make_shared<Manifest>(std::move(roots));
  }
  if (root->version >= expected) return {};
  return fail(Errc::conflict, "it is stale: it has version " + std::to_string(root->version) + ", and " +
                                  std::to_string(expected) + " exists");
}

void Versions::retry(const Setback& setback, Instant now) {
  const bool awaited = least_ > (newest_ ? newest_->root().version : 0);
  const bool brief =
      !awaited && (setback.kind == Setback::Kind::refused || (newest_ && setback.kind == Setback::Kind::cut));
  const int attempts = brief ? std::min(brief_attempts, link_.options().attempts) : link_.options().attempts;
  if (++failures_ >= attempts || setback.retry_after > retry_after_max) {
    finish(setback.error);
    if (newest_) next_try_ = now + std::max(reconnect_interval, setback.retry_after);
    return;
  }
  if (transfer_) link_.abort(transfer_->id);
  transfer_.reset();
  settled_ |= newest_ != nullptr;
  next_try_ = now + std::max(link_.backoff(failures_), setback.retry_after);
}

void Versions::finish(std::optional<Error> problem) {
  if (transfer_) link_.abort(transfer_->id);
  transfer_.reset();
  problem_ = std::move(problem);
  least_ = 0;
  refreshing_ = suspicious_ = false;
  settled_ = true;
}

}  // namespace worldhold::assets
