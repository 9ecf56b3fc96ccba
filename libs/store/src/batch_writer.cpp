#include "batch_writer.hpp"

namespace worldhold::store {

tl::unexpected<Error> outside_the_world(ChunkPos pos) {
  return fail(Errc::invalid_argument, "chunk " + to_string(pos) + " lies outside the world");
}

BatchWriter::BatchWriter(std::span<const Write> batch, std::optional<std::uint64_t> mark, std::uint64_t round)
    : batch_(batch), mark_(mark), round_(round) {
  for (std::size_t record = 0; record < records(); ++record) bytes_ += header_of(record).record_bytes();
}

Result<std::uint64_t> BatchWriter::measure(std::span<const Write> batch) {
  std::uint64_t bytes = 0;
  for (const auto& [pos, value] : batch) {
    if (!in_world(pos)) return outside_the_world(pos);
    const std::size_t size = value ? value->size() : 0;
    if (size > value_bytes_max) {
      return fail(Errc::too_large, "chunk " + to_string(pos) + " has " + std::to_string(size) +
                                       " bytes, and the limit is " + std::to_string(value_bytes_max));
    }
    bytes += size + header_bytes_max;
  }
  if (bytes > std::uint64_t{32} << 30) return fail(Errc::too_large, "a batch may hold at most 32 GiB");
  return bytes;
}

Bytes BatchWriter::value_of(std::size_t record) const {
  if (record < batch_.size()) return batch_[record].value.value_or(Bytes{});
  return {reinterpret_cast<const std::uint8_t*>(&*mark_), sizeof *mark_};
}

Header BatchWriter::header_of(std::size_t record) const {
  Header header{
      Kind::note, {}, log_stamp(round_), static_cast<std::uint32_t>(value_of(record).size()), record + 1 == records()};
  if (record < batch_.size()) {
    header.kind = batch_[record].value ? Kind::value : Kind::erasure;
    header.pos = batch_[record].pos;
  }
  return header;
}

bool BatchWriter::write(Log& log, Pending* table, std::uint32_t leader, bool in_pieces) {
  for (std::size_t record = 0; record < records();) {
    const Log::Claim claim = log.claim(in_pieces ? header_of(record).record_bytes() : bytes_, round_);
    if (claim.slab == nullptr) return false;
    closed_a_slab_ |= claim.closed_a_slab;
    const SegmentName& name = claim.segment->name;
    std::uint32_t offset = claim.offset;
    for (const std::size_t last = in_pieces ? record + 1 : records(); record < last; ++record) {
      const Header header = header_of(record);
      const std::uint32_t bytes = header.record_bytes();
      write_record(claim.bytes + (offset - claim.offset), header, value_of(record),
                   salt_at(claim.segment->seed, offset));
      if (header.kind != Kind::note) {
        const Ref ref = Ref::to(name.slot, offset, bytes, header.kind == Kind::erasure);
        table->set(leader + record, leader, {key_of(header.pos), ref});
      }
      offset += bytes;
    }
    end_ = {name.serial, offset};
    log.finish(claim);
  }
  if (!batch_.empty()) table->publish(leader);
  return true;
}

}  // namespace worldhold::store
