#include "worldhold/net/websockets.hpp"

#include <netinet/tcp.h>
#include <sys/epoll.h>

#include <algorithm>
#include <cerrno>
#include <mutex>
#include <vector>

#include "sockets.hpp"
#include "websocket_frames.hpp"
#include "worldhold/net/waiter.hpp"

namespace worldhold::net {
namespace {

constexpr WebSocketId arrivals_key = UINT32_MAX;
constexpr int sockets_per_poll = 128;
/// Beyond this the kernel refuses more, so a slow link shows as backed up within a few ticks and not after megabytes.
constexpr int unsent_bytes_max = 8 << 10;
/// Time for the peer to read why it was closed.
constexpr Duration linger = std::chrono::seconds{2};
constexpr Duration timeout_check_interval = std::chrono::milliseconds{250};

struct Peer {
  /// Kept for a while after `open` ends.
  Descriptor socket;
  bool open = false;
  bool in_message = false;
  Address address;
  Instant deadline;
  Buffer unsent;
  Buffer partial_frame;
  Buffer fragments;
};

class EpollWebSockets final : public WebSockets {
 public:
  EpollWebSockets(const WebSocketOptions& options, Descriptor epoll, Waiter arrival)
      : options_(options),
        read_bytes_(std::max(options.message_bytes_max, control_payload_bytes_max) + frame_header_bytes_max),
        epoll_(std::move(epoll)),
        arrival_(std::move(arrival)),
        input_(read_bytes_ + (64 << 10)) {}

  ~EpollWebSockets() override {
    for (WebSocketId id = 0; id < peers_.size(); ++id) end(id, {CloseReason::going_away, "the server is stopping"});
  }

  bool watch(int operation, int descriptor, WebSocketId key, std::uint32_t events) {
    epoll_event event{events, {.u32 = key}};
    return ::epoll_ctl(epoll_.get(), operation, descriptor, &event) == 0;
  }

  void adopt(Descriptor socket, const Address& peer) override {
    set_option(socket, IPPROTO_TCP, TCP_NOTSENT_LOWAT, unsent_bytes_max);
    const std::lock_guard lock(arrivals_mutex_);
    arrivals_.push_back({.socket = std::move(socket), .open = true, .address = peer});
    arrival_.wake();
  }

  std::span<const WebSocketEvent> poll(Instant now) override {
    now_ = now;
    events_.clear();
    assembled_.clear();
    MutableBytes room = input_;
    epoll_event ready[sockets_per_poll];
    const int count = ::epoll_wait(epoll_.get(), ready, sockets_per_poll, 0);
    // Sockets for which no room is left stay ready for the next call.
    for (int i = 0; i < count && room.size() >= read_bytes_; ++i) {
      const WebSocketId id = ready[i].data.u32;
      if (id == arrivals_key) {
        admit_arrivals();
        continue;
      }
      if ((ready[i].events & EPOLLOUT) != 0) flush(id);
      if ((ready[i].events & ~EPOLLOUT) != 0 && peers_[id].socket) read(id, room);
    }
    if (now >= next_timeout_check_) check_timeouts();

    for (const WebSocketId id : closed_) events_.push_back({WebSocketEvent::Kind::closed, id, {}});
    closed_.clear();
    // Last, so that no id stands for two connections in one list of events.
    free_.insert(free_.end(), dropped_.begin(), dropped_.end());
    dropped_.clear();
    return events_;
  }

  void send(WebSocketId id, Bytes message) override {
    if (peers_[id].open) write(id, Opcode::binary, message);
  }
  bool backed_up(WebSocketId id) const override { return !peers_[id].unsent.empty(); }
  void close(WebSocketId id, std::string_view reason) override { end(id, {CloseReason::normal, reason}); }
  const Address& peer(WebSocketId id) const override { return peers_[id].address; }
  int descriptor() const override { return epoll_.get(); }

 private:
  void admit_arrivals() {
    arrival_.wait({}, {});
    const std::lock_guard lock(arrivals_mutex_);
    for (Peer& arrival : arrivals_) {
      if (free_.empty() && peers_.size() < options_.connections_max) {
        free_.push_back(static_cast<WebSocketId>(peers_.size()));
        peers_.emplace_back();
      }
      if (free_.empty() || !watch(EPOLL_CTL_ADD, arrival.socket.get(), free_.back(), EPOLLIN)) {
        transmit(arrival, frame_of(Opcode::close, close_payload({CloseReason::busy, "the server is full"})));
        continue;
      }
      arrival.deadline = now_ + options_.first_message_timeout;
      peers_[free_.back()] = std::move(arrival);
      events_.push_back({WebSocketEvent::Kind::opened, free_.back(), {}});
      free_.pop_back();
    }
    arrivals_.clear();
  }

  /// Messages are handed out where they lie, so what is read is taken off `room`.
  void read(WebSocketId id, MutableBytes& room) {
    Peer& peer = peers_[id];
    const std::size_t kept = peer.partial_frame.size();
    const ssize_t size = ::recv(peer.socket.get(), &room[kept], read_bytes_ - kept, 0);
    if (size < 0 && errno == EAGAIN) return;
    if (size <= 0) return drop(id);
    std::ranges::copy(peer.partial_frame, room.begin());
    MutableBytes input = room.first(kept + size);
    room = room.subspan(input.size());
    while (peer.open) {
      const auto frame = take_frame(input, options_.message_bytes_max - peer.fragments.size());
      if (!frame) return end(id, frame.error());
      const std::optional<WebSocketFrame>& whole = *frame;
      if (!whole) return peer.partial_frame.assign(input.begin(), input.end());
      handle(id, *whole);
    }
  }

  void handle(WebSocketId id, const WebSocketFrame& frame) {
    if (frame.opcode == Opcode::close) return end(id, {CloseReason::normal, ""});
    if (frame.opcode == Opcode::ping) return write(id, Opcode::pong, frame.payload);
    if (frame.opcode == Opcode::pong) return;
    Peer& peer = peers_[id];
    if (peer.in_message != (frame.opcode == Opcode::continuation)) {
      return end(id, {CloseReason::protocol_error, "a message's fragments are out of order"});
    }
    Bytes message = frame.payload;
    if (peer.in_message || !frame.final) {
      ByteWriter(peer.fragments).raw(frame.payload);
      peer.in_message = !frame.final;
      if (peer.in_message) return;
      message = assembled_.emplace_back(std::exchange(peer.fragments, {}));
    }
    peer.deadline = now_ + options_.idle_timeout;
    events_.push_back({WebSocketEvent::Kind::message, id, message});
  }

  Bytes frame_of(Opcode opcode, Bytes payload) {
    frame_.clear();
    append_frame(frame_, opcode, payload);
    return frame_;
  }

  /// How much the kernel took; negative if the connection is broken.
  static ssize_t transmit(const Peer& peer, Bytes bytes) {
    // Without MSG_EOR the kernel would top up its last 64 KB segment, whatever unsent_bytes_max says.
    const ssize_t size = ::send(peer.socket.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_EOR);
    return size < 0 && errno == EAGAIN ? 0 : size;
  }

  void write(WebSocketId id, Opcode opcode, Bytes payload) {
    Peer& peer = peers_[id];
    Bytes frame = frame_of(opcode, payload);
    if (peer.unsent.empty()) {
      const ssize_t size = transmit(peer, frame);
      if (size == std::ssize(frame)) return;
      if (size < 0 || !watch(EPOLL_CTL_MOD, peer.socket.get(), id, EPOLLIN | EPOLLOUT)) return drop(id);
      frame = frame.subspan(size);
    }
    if (peer.unsent.size() + frame.size() > options_.queue_bytes_max) return drop(id);
    ByteWriter(peer.unsent).raw(frame);
  }

  void flush(WebSocketId id) {
    Peer& peer = peers_[id];
    const ssize_t size = transmit(peer, peer.unsent);
    if (size < 0) return drop(id);
    peer.unsent.erase(peer.unsent.begin(), peer.unsent.begin() + size);
    if (!peer.unsent.empty()) return;
    watch(EPOLL_CTL_MOD, peer.socket.get(), id, EPOLLIN);
    if (!peer.open) ::shutdown(peer.socket.get(), SHUT_WR);
  }

  /// Says goodbye, then reads on until the peer hangs up: a socket closed too early would be reset, reason and all.
  void end(WebSocketId id, const CloseReason& reason) {
    Peer& peer = peers_[id];
    if (!std::exchange(peer.open, false)) return;
    closed_.push_back(id);
    peer.deadline = now_ + linger;
    write(id, Opcode::close, close_payload(reason));
    if (peer.socket && peer.unsent.empty()) ::shutdown(peer.socket.get(), SHUT_WR);
  }

  void drop(WebSocketId id) {
    Peer& peer = peers_[id];
    if (peer.open) closed_.push_back(id);
    // Closing alone would leave it in the set while a forked child holds a copy.
    watch(EPOLL_CTL_DEL, peer.socket.get(), id, 0);
    peer = {.address = peer.address};
    dropped_.push_back(id);
  }

  void check_timeouts() {
    next_timeout_check_ = now_ + timeout_check_interval;
    for (WebSocketId id = 0; id < peers_.size(); ++id) {
      if (!peers_[id].socket || now_ < peers_[id].deadline) continue;
      if (peers_[id].open) {
        end(id, {CloseReason::policy, "no message came in time"});
      } else {
        drop(id);
      }
    }
  }

  const WebSocketOptions options_;
  /// The most that one socket gives in one poll, which is enough for any frame.
  const std::size_t read_bytes_;
  Descriptor epoll_;

  Waiter arrival_;
  std::mutex arrivals_mutex_;
  std::vector<Peer> arrivals_;  // Guarded by arrivals_mutex_.

  std::vector<Peer> peers_;
  std::vector<WebSocketId> free_;
  std::vector<WebSocketId> closed_;
  std::vector<WebSocketId> dropped_;
  Instant now_;
  Instant next_timeout_check_;

  Buffer input_;
  Buffer frame_;
  std::vector<Buffer> assembled_;
  std::vector<WebSocketEvent> events_;
};

}  // namespace

Result<std::unique_ptr<WebSockets>> WebSockets::create(const WebSocketOptions& options) {
  Result<Waiter> arrival = Waiter::create();
  if (!arrival) return fail(arrival.error());
  Descriptor epoll(::epoll_create1(EPOLL_CLOEXEC));
  if (!epoll) return system_failure("create an epoll set");
  const int arrival_descriptor = arrival->descriptor();
  auto sockets = std::make_unique<EpollWebSockets>(options, std::move(epoll), std::move(*arrival));
  if (!sockets->watch(EPOLL_CTL_ADD, arrival_descriptor, arrivals_key, EPOLLIN))
    return system_failure("watch an eventfd");
  return std::unique_ptr<WebSockets>(std::move(sockets));
}

}  // namespace worldhold::net
