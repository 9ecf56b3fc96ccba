#include "worldhold/voxel/chunk_record.hpp"

namespace worldhold {
namespace {
constexpr std::uint8_t record_format = 1;
}

void encode_record(const ChunkRecord& record, Buffer& out) {
  ByteWriter writer(out);
  writer.fixed(record_format);
  writer.fixed(record.version.run);
  writer.varint(record.version.count);
  writer.varint(record.generation);
  writer.sized(record.data);
  writer.raw(record.voxels);
}

Result<ChunkRecord> parse_record(Bytes encoded) {
  ByteReader reader(encoded);
  const auto format = reader.fixed<std::uint8_t>();
  if (format > record_format) {
    return fail(Errc::too_new, "the chunk has format " + std::to_string(format) + ", but this version reads up to " +
                                   std::to_string(record_format) + ": upgrade Worldhold");
  }
  ChunkRecord record;
  record.version.run = reader.fixed<std::uint32_t>();
  record.version.count = reader.varint();
  record.generation = static_cast<std::uint32_t>(reader.varint(UINT32_MAX));
  record.data = reader.sized();
  record.voxels = reader.rest();
  if (format == 0 || record.voxels.empty()) return fail(Errc::corrupt, "the chunk's record is damaged");
  return record;
}

}  // namespace worldhold
