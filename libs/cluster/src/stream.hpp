#pragma once

#include <functional>
#include <vector>
#include "worldhold/model/cluster.hpp"

namespace worldhold::cluster {

/// One piece of a stream, as it travels.
struct Segment {
  std::uint64_t beat = 0;    // See Node::await.
  std::uint64_t ack = 0;     // How much of the other direction has arrived.
  std::uint64_t offset = 0;  // Of `lasting`.
  Bytes lasting;
  std::vector<Bytes> passing;
};

/// Letters to and from one peer, over a bus that may lose, repeat and reorder. Touches no socket or clock.
class Stream {
 public:
  /// Calls `send` at least once. The last of its segments carries `beat`.
  void write(const Letter& letter, std::uint64_t beat, const std::function<void(const Segment&)>& send);
  /// Adds the letters that are now whole.
  void read(const Segment& segment, NodeId peer, std::vector<Letter>& letters);

  std::uint64_t acked_bytes() const { return acked_; }
  std::size_t unacked_bytes() const { return unacked_.size() - dropped_; }

 private:
  Buffer unacked_;
  std::size_t dropped_ = 0;  // At its front. They have been acked.
  std::uint64_t acked_ = 0, sent_ = 0;
  std::uint32_t writes_without_ack_ = 0;

  Buffer partial_;
  std::uint64_t received_ = 0;
};

}  // namespace worldhold::cluster
