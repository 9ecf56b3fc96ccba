#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "worldhold/base/bytes.hpp"
#include "worldhold/base/random.hpp"

namespace worldhold {

/// An IP address, in network order, and a port. IPv4 is held as ::ffff:a.b.c.d, so that each peer has one spelling.
struct Address {
  std::array<std::uint8_t, 16> ip{};
  std::uint16_t port = 0;

  static constexpr Address v4(std::array<std::uint8_t, 4> ip, std::uint16_t port) {
    return {{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff, ip[0], ip[1], ip[2], ip[3]}, port};
  }
  bool is_v4() const { return load<std::uint64_t>(&ip[0]) == 0 && load<std::uint32_t>(&ip[8]) == 0xffff0000; }
  bool is_loopback() const {
    return is_v4() ? ip[12] == 127 : ip == decltype(ip){{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1}};
  }
  /// 0.0.0.0 or ::, which stand for every interface.
  bool is_any() const { return is_v4() ? load<std::uint32_t>(&ip[12]) == 0 : ip == decltype(ip){}; }
  bool operator==(const Address&) const = default;
};

inline std::uint64_t hash_bits(const Address& address) {
  return mix_bits(load<std::uint64_t>(&address.ip[0]) + address.port) ^ load<std::uint64_t>(&address.ip[8]);
}

/// With IPv6 and UDP headers this is 1,280 bytes, which every IPv6 link carries whole.
inline constexpr std::size_t datagram_bytes_max = 1232;

struct Datagram {
  /// The sender of one that was received, the receiver of one to send.
  Address peer;
  std::uint16_t size = 0;
  alignas(16) std::array<std::uint8_t, datagram_bytes_max> data;

  MutableBytes bytes() { return {data.data(), size}; }
  Bytes bytes() const { return {data.data(), size}; }
};

/// Datagrams on their way between logic and a socket. It keeps its memory, so once warm nothing allocates.
class DatagramBatch {
 public:
  /// An empty datagram at the end. References to earlier ones may dangle.
  Datagram& add(const Address& peer) {
    if (size_ == storage_.size()) storage_.emplace_back();
    Datagram& datagram = storage_[size_++];
    datagram.peer = peer;
    datagram.size = 0;
    return datagram;
  }
  Datagram& back() { return storage_[size_ - 1]; }
  void pop_back() { --size_; }
  void clear() { size_ = 0; }

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  Datagram* begin() { return storage_.data(); }
  Datagram* end() { return storage_.data() + size_; }

 private:
  std::vector<Datagram> storage_;
  std::size_t size_ = 0;
};

}  // namespace worldhold
