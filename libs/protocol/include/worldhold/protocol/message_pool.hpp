#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "worldhold/base/bytes.hpp"

namespace worldhold::protocol {

/// Messages that are encoded once and queued for any number of clients. One thread uses a pool and all its messages,
/// and the pool outlives them.
class MessagePool {
  struct Slot {
    MessagePool* pool;
    Buffer bytes;
    std::size_t holders = 0;
  };

 public:
  class Ref {
   public:
    Ref() = default;
    Ref(const Ref& other) : Ref(other.slot_) {}
    Ref(Ref&& other) noexcept : slot_(std::exchange(other.slot_, nullptr)) {}
    Ref& operator=(Ref other) noexcept {
      std::swap(slot_, other.slot_);
      return *this;
    }
    ~Ref() {
      if (slot_ != nullptr && --slot_->holders == 0) slot_->pool->give_back(slot_);
    }
    explicit operator bool() const { return slot_ != nullptr; }
    Bytes bytes() const { return slot_->bytes; }

   private:
    friend class MessagePool;
    explicit Ref(Slot* slot) : slot_(slot) {
      if (slot_ != nullptr) ++slot_->holders;
    }
    Slot* slot_ = nullptr;
  };

  MessagePool() = default;
  MessagePool(const MessagePool&) = delete;
  MessagePool& operator=(const MessagePool&) = delete;

  template <class Message>
  Ref make(const Message& message) {
    Slot* slot = take();
    encode(message, slot->bytes);
    return Ref(slot);
  }

 private:
  Slot* take();
  void give_back(Slot* slot);

  std::vector<std::unique_ptr<Slot>> spare_;
};

using MessageRef = MessagePool::Ref;

}  // namespace worldhold::protocol
