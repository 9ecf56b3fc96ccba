#include "courier.hpp"
#include <fmt/format.h>
#include "worldhold/model/lists.hpp"

namespace worldhold::cluster {

namespace {

/// Servers of different formats do not hear each other.
constexpr int message_format = 1;

struct Message {
  NodeId from{};
  std::variant<Segment, Hint> content;
};

}  // namespace

std::string Courier::subject_of(NodeId node) const {
  return fmt::format("worldhold.{}.{}.{}", world_id_, message_format, value_of(node));
}

Result<void> Courier::listen(std::function<void(Hint&)> take) {
  take_ = std::move(take);
  return bus_->listen(subject_of(self_), [this](Bytes message) { receive(message); });
}

void Courier::tell(NodeId to, const Hint& hint) { bus_->send(subject_of(to), to_bytes(Message{self_, hint})); }

void Courier::receive(Bytes bytes) {
  auto message = from_bytes<Message>(bytes);
  if (!message) return;
  if (auto* hint = std::get_if<Hint>(&message->content)) return take_(*hint);
  const Segment& segment = std::get<Segment>(message->content);
  std::unique_lock lock(mutex_);
  const auto found = peers_.find(message->from);
  if (found == peers_.end()) return;
  Correspondent& peer = found->second;
  ++peer.heard;
  peer.stream.read(segment, message->from, arrived_);
  if (segment.beat != 0) peer.beats[segment.beat % 2] = segment.beat;
  if (awaited_ == 0 || !has_come(awaited_)) return;
  lock.unlock();
  all_come_.notify_one();
}

void Courier::set_peers(const ClusterView& view) {
  const std::lock_guard lock(mutex_);
  std::erase_if(peers_, [&](const auto& peer) { return !view.has(peer.first); });
  std::erase_if(arrived_, [&](const Letter& letter) { return !view.has(letter.peer); });
  for (const Peer& member : view.members) {
    if (member.id != self_) peers_[member.id];
  }
}

void Courier::send(const Letter& letter, std::uint64_t beat) {
  const std::lock_guard lock(mutex_);
  const auto peer = peers_.find(letter.peer);
  if (peer == peers_.end()) return;
  peer->second.stream.write(letter, beat, [&](const Segment& segment) {
    bus_->send(subject_of(letter.peer), to_bytes(Message{self_, segment}));
  });
}

void Courier::collect(std::vector<Letter>& letters) {
  const std::lock_guard lock(mutex_);
  move_to_end(letters, arrived_);
}

// Only those who kept this beat a tick ago are waited for, so a slow or dead peer costs one wait.
bool Courier::has_come(std::uint64_t beat) const {
  return std::none_of(peers_.begin(), peers_.end(),
                      [beat](const auto& peer) { return peer.second.beats[beat % 2] == beat - 2; });
}

void Courier::await(std::uint64_t beat, Instant deadline) {
  std::unique_lock lock(mutex_);
  awaited_ = beat;
  all_come_.wait_until(lock, deadline, [&] { return has_come(beat); });
  awaited_ = 0;
}

std::uint64_t Courier::heard_from(NodeId peer) const {
  const std::lock_guard lock(mutex_);
  return peers_.contains(peer) ? peers_.at(peer).heard : 0;
}

std::function<bool()> Courier::track_letters() const {
  const std::lock_guard lock(mutex_);
  std::map<NodeId, std::uint64_t> ends;
  for (const auto& [id, peer] : peers_) ends[id] = peer.stream.acked_bytes() + peer.stream.unacked_bytes();
  return [this, ends] {
    const std::lock_guard again(mutex_);
    return std::all_of(ends.begin(), ends.end(), [this](const auto& end) {
      return !peers_.contains(end.first) || peers_.at(end.first).stream.acked_bytes() >= end.second;
    });
  };
}

std::size_t Courier::backlog_bytes() const {
  const std::lock_guard lock(mutex_);
  std::size_t most = 0;
  for (const auto& [id, peer] : peers_) most = std::max(most, peer.stream.unacked_bytes());
  return most;
}

}  // namespace worldhold::cluster
