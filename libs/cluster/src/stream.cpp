#include "stream.hpp"
#include "worldhold/cluster/bus.hpp"

namespace worldhold::cluster {

namespace {

constexpr std::size_t lasting_bytes_a_segment = message_bytes_max - 2 * passing_bytes_max - 1024;
constexpr std::uint64_t window_bytes = 8 << 20;
/// There are up to two writes a tick.
constexpr std::uint32_t writes_before_repeating = 10;

}  // namespace

void Stream::write(const Letter& letter, std::uint64_t beat, const std::function<void(const Segment&)>& send) {
  if (sent_ == acked_) writes_without_ack_ = 0;
  if (!letter.lasting.empty()) {
    ByteWriter(unacked_).fixed(static_cast<std::uint32_t>(letter.lasting.size()));
    ByteWriter(unacked_).raw(letter.lasting);
  }
  // A peer that stays silent gets one segment over and over, and the rest once it has answered.
  const bool repeats = ++writes_without_ack_ % writes_before_repeating == 0;
  if (repeats) sent_ = acked_;
  const bool silent = writes_without_ack_ >= 2 * writes_before_repeating;
  const std::uint64_t end =
      std::max(sent_, acked_ + std::min(unacked_bytes(), silent ? lasting_bytes_a_segment : window_bytes));
  auto block = letter.passing.begin();
  for (bool last = false; !last;) {
    const std::size_t size = std::min(end - sent_, lasting_bytes_a_segment);
    Segment segment{0, received_, sent_, Bytes(unacked_).subspan(dropped_ + (sent_ - acked_), size)};
    sent_ += size;
    // What passes may speak of what lasts, so it goes behind all of that.
    if (sent_ != acked_ + unacked_bytes() && sent_ == end) block = letter.passing.end();
    for (std::size_t bytes = 0; sent_ == end && block != letter.passing.end() && bytes < passing_bytes_max; ++block) {
      segment.passing.emplace_back(*block);
      bytes += block->size() + varint_bytes_max;
    }
    last = sent_ == end && block == letter.passing.end();
    segment.beat = last ? beat : 0;
    send(segment);
  }
}

void Stream::read(const Segment& segment, NodeId peer, std::vector<Letter>& letters) {
  if (segment.ack > acked_ && segment.ack - acked_ <= unacked_bytes()) {
    dropped_ += segment.ack - acked_;
    acked_ = segment.ack;
    sent_ = std::max(sent_, acked_);
    writes_without_ack_ = 0;
    if (dropped_ > unacked_.size() / 2)
      unacked_.erase(unacked_.begin(), unacked_.begin() + static_cast<std::ptrdiff_t>(std::exchange(dropped_, 0)));
  }
  const std::uint64_t end = segment.offset + segment.lasting.size();
  if (segment.offset > received_ || end < received_) return;
  ByteWriter(partial_).raw(segment.lasting.last(end - received_));
  received_ = end;
  Bytes rest = partial_;
  while (rest.size() >= 4 && rest.size() - 4 >= load<std::uint32_t>(rest.data())) {
    const Bytes whole = rest.subspan(4, load<std::uint32_t>(rest.data()));
    letters.push_back({peer, {whole.begin(), whole.end()}});
    rest = rest.subspan(4 + whole.size());
  }
  partial_.erase(partial_.begin(), partial_.end() - static_cast<std::ptrdiff_t>(rest.size()));
  if (segment.passing.empty()) return;
  letters.push_back({peer});
  for (const Bytes block : segment.passing) letters.back().passing.emplace_back(block.begin(), block.end());
}

}  // namespace worldhold::cluster
