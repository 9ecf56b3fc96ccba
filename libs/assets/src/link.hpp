#pragma once

#include <optional>
#include <string>

#include "worldhold/assets/fetcher.hpp"
#include "worldhold/base/random.hpp"

namespace worldhold::assets {

/// Why a transfer ended early.
struct Setback {
  enum class Kind {
    cut,        // It broke off or stalled, before or after the reply.
    server,     // 5xx.
    throttled,  // 429, or any status with a Retry-After.
    refused,    // The file is not there, not allowed, or too short.
  };
  Kind kind = Kind::cut;
  Error error;
  Duration retry_after{};
};

/// A longer Retry-After fails what is waiting.
inline constexpr Duration retry_after_max = std::chrono::seconds{60};

/// Notices a transfer that has all but stopped.
class StallWatch {
 public:
  explicit StallWatch(Instant now) : since_(now) {}

  void count(std::size_t bytes, Instant now) {
    bytes_ += bytes;
    if (bytes_ >= 1024) *this = StallWatch(now);
  }
  Instant deadline(const FetchOptions& options) const { return since_ + options.stall; }

 private:
  Instant since_;
  std::size_t bytes_ = 0;
};

/// The way to one source: what the root's transfer and the packs' transfers have in common.
class Link {
 public:
  Link(Http& http, FetchOptions options) : http_(http), options_(std::move(options)), random_(options_.seed) {}

  TransferId start(const Get& get);
  void abort(TransferId id) { http_.abort(id); }

  /// The wait after that many failures in a row.
  Duration backoff(int failures);
  /// A query that no cache on the way has seen.
  std::string fresh_query();

  Error error(Errc code, std::string_view path, const std::string& cause) const;
  Setback cut(std::string_view path, const std::string& cause) const;
  Setback stalled(std::string_view path) const;
  /// Nothing: the body is the file, or a part of it.
  std::optional<Setback> judge(std::string_view path, const Reply& reply) const;

  const FetchOptions& options() const { return options_; }
  std::uint64_t requests() const { return last_id_; }

 private:
  Http& http_;
  FetchOptions options_;
  Random random_;
  TransferId last_id_ = 0;
};

/// Keeps the earlier of two deadlines.
inline void keep_earliest(std::optional<Instant>& deadline, std::optional<Instant> other) {
  if (other && (!deadline || *other < *deadline)) deadline = other;
}

}  // namespace worldhold::assets
