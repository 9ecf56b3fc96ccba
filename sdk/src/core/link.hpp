#pragma once

#include <optional>
#include <string>

#include "worldhold.h"
#include "worldhold/base/bytes.hpp"
#include "worldhold/base/random.hpp"
#include "worldhold/base/time.hpp"

namespace worldhold::sdk {

struct LinkFailure {
  std::string reason;
  bool for_good = false;
};

/// Keeps a transport connected: opens it, notices that it has gone quiet, and opens it again with backoff.
class Link {
 public:
  Link(const wh_transport& transport, Instant now);
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;
  ~Link();

  /// Opens the transport when that is due, and lets it report to `client`.
  void poll(wh_client* client, Instant now);
  /// `covering` is the time that the payload's ticks stand for.
  void send(Bytes payload, Duration covering);
  void heard(std::size_t bytes);
  /// The player is in the world, so the next failure is tried again soon.
  void succeeded() { failures_ = 0; }

  /// Only takes note, so the transport may call it. One that is for good outweighs one that is not.
  void fail(LinkFailure failure);
  /// Closes a transport that has failed, and says why.
  std::optional<LinkFailure> settle(Instant now);

  bool is_open() const { return open_; }
  std::uint64_t bytes_received() const { return bytes_received_; }
  std::uint64_t bytes_sent() const { return bytes_sent_; }

 private:
  void close();

  wh_transport transport_;
  Random jitter_;
  Instant open_at_;
  bool open_ = false;
  Duration patience_{};
  std::uint32_t failures_ = 0;
  std::optional<LinkFailure> failure_;
  std::uint64_t bytes_received_ = 0, bytes_sent_ = 0;
};

}  // namespace worldhold::sdk
