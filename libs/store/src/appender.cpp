#include "appender.hpp"

namespace worldhold::store {

void Appender::continue_from(std::uint64_t serial, Segment* head) {
  serial_ = serial;
  head_ = head;
  capacity_ = segments_.capacity();
}

Appender::Place Appender::place(const Header& header, std::uint64_t round) {
  constexpr std::uint32_t buffer_bytes = 256 << 10;
  const std::uint32_t bytes = header.record_bytes();
  if (head_ == nullptr || head_->length + buffered_ + bytes > capacity_) {
    close_head();
    head_ = segments_.start(role_, ++serial_, checkpoint_stamp(round));
    if (head_ == nullptr) return {};
    capacity_ = std::max(segments_.capacity(), head_->file_bytes.load());
  }
  if (buffered_ + bytes > buffer_.size()) flush();
  if (bytes > buffer_.size()) buffer_ = ZeroedArray<std::uint8_t>(std::max(bytes, buffer_bytes));
  const std::uint32_t offset = head_->length + buffered_;
  std::uint8_t* to = &buffer_[std::exchange(buffered_, buffered_ + bytes)];
  return {to, salt_at(head_->seed, offset), Ref::to(head_->name.slot, offset, bytes, header.kind == Kind::erasure)};
}

Ref Appender::append(const Header& header, std::uint64_t round,
                     const std::function<void(MutableBytes, std::uint64_t)>& fill) {
  const Place at = place(header, round);
  if (!at.ref) return {};
  const MutableBytes value(at.bytes + at.ref.bytes() - header.value_bytes, header.value_bytes);
  fill(value, at.salt);
  write_record(at.bytes, header, value, at.salt);
  return at.ref;
}

Ref Appender::append(const Header& header, std::uint64_t round, Bytes value) {
  const Place at = place(header, round);
  if (at.ref) write_record(at.bytes, header, value, at.salt);
  return at.ref;
}

void Appender::flush() {
  if (buffered_ > 0) writer_.append(*head_, {buffer_.data(), std::exchange(buffered_, 0)});
}

void Appender::sync() {
  flush();
  buffer_ = {};
  writer_.sync();
}

void Appender::close_head() {
  flush();
  head_ = nullptr;
}

void Appender::trim() {
  if (head_ != nullptr) writer_.trim(*head_);
}

}  // namespace worldhold::store
