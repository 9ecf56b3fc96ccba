#include "worldhold/protocol/message_pool.hpp"

namespace worldhold::protocol {
namespace {
// A burst of joins should not leave its peak behind for good.
constexpr std::size_t spare_count_max = 16384;
constexpr std::size_t spare_bytes_max = 2048;
}  // namespace

MessagePool::Slot* MessagePool::take() {
  if (spare_.empty()) return new Slot{this};
  Slot* slot = spare_.back().release();
  spare_.pop_back();
  return slot;
}

void MessagePool::give_back(Slot* slot) {
  std::unique_ptr<Slot> owned(slot);
  if (spare_.size() == spare_count_max || slot->bytes.capacity() > spare_bytes_max) return;
  slot->bytes.clear();
  spare_.push_back(std::move(owned));
}

}  // namespace worldhold::protocol
