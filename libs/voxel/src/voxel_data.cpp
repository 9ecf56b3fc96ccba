#include "worldhold/voxel/voxel_data.hpp"

#include <algorithm>
#include <bitset>
#include <map>

#include "repeats.hpp"

// The format's number, the plain size, then packed: for each voxel the gap since the last, the kind and the bytes.
namespace worldhold {
namespace {

constexpr std::uint8_t voxel_data_format = 1;

tl::unexpected<Error> too_much_data() {
  return fail(Errc::too_large, "the data of one chunk's voxels passes the limit of 32 MiB, or 7 MiB packed");
}

template <class Overwritten>
Result<Buffer> replace_data(Bytes chunk_data, Overwritten&& overwritten, Bytes added_data) {
  auto kept = decode_voxel_data(chunk_data);
  if (!kept) return fail(kept.error());
  auto added = decode_voxel_data(added_data);
  if (!added) return fail(added.error());
  const auto dropped = std::erase_if(*kept, [&](const VoxelDatum& datum) { return overwritten(datum.index); });
  if (dropped == 0 && added->empty()) return Buffer(chunk_data.begin(), chunk_data.end());
  std::move(added->begin(), added->end(), std::back_inserter(*kept));
  return encode_voxel_data(*kept);
}

}  // namespace

Result<Buffer> encode_voxel_data(std::span<const VoxelDatum> data) {
  if (data.empty()) return Buffer{};
  std::map<VoxelIndex, const VoxelDatum*> in_order;
  for (const VoxelDatum& datum : data) in_order[datum.index] = &datum;

  Buffer plain;
  ByteWriter entries(plain);
  int next = 0;
  for (const auto& [index, datum] : in_order) {
    entries.varint(index - next);
    entries.fixed(datum->kind);
    entries.sized(datum->bytes);
    next = index + 1;
    if (plain.size() > voxel_data_bytes_max) return too_much_data();
  }
  Buffer encoded;
  ByteWriter out(encoded);
  out.fixed(voxel_data_format);
  out.varint(plain.size());
  pack_repeats(plain, out);
  if (encoded.size() > packed_voxel_data_bytes_max) return too_much_data();
  return encoded;
}

Result<std::vector<VoxelDatum>> decode_voxel_data(Bytes encoded) {
  std::vector<VoxelDatum> data;
  if (encoded.empty()) return data;
  ByteReader in(encoded);
  const auto format = in.fixed<std::uint8_t>();
  if (format > voxel_data_format) {
    return fail(Errc::too_new, "the voxel data has format " + std::to_string(format) + ": upgrade Worldhold");
  }
  const Buffer plain = unpack_repeats(in, static_cast<std::size_t>(in.varint(voxel_data_bytes_max)));
  ByteReader entries(plain);
  for (std::uint64_t next = 0; !entries.rest().empty() && next < chunk_volume; next = data.back().index + 1) {
    const auto index = static_cast<VoxelIndex>(next + entries.varint(chunk_volume - 1 - next));
    const auto kind = entries.fixed<DatumKind>();
    const Bytes bytes = entries.sized();
    data.push_back({index, kind, Buffer(bytes.begin(), bytes.end())});
  }
  if (format == 0 || !in.finished() || !entries.finished()) return fail(Errc::corrupt, "the voxel data is damaged");
  return data;
}

Result<Buffer> merge_voxel_data(Bytes chunk_data, const DenseChunk& patch_voxels, Bytes patch_data) {
  if (chunk_data.empty()) return Buffer(patch_data.begin(), patch_data.end());
  return replace_data(
      chunk_data, [&](VoxelIndex index) { return patch_voxels[index] != as_generated; }, patch_data);
}

Result<Buffer> drop_voxel_data(Bytes chunk_data, std::span<const VoxelEdit> edits) {
  if (chunk_data.empty()) return Buffer{};
  std::bitset<chunk_volume> edited;
  for (const VoxelEdit& edit : edits) {
    for (std::uint32_t i = 0; i < edit.count(); ++i) edited[edit.index + i] = true;
  }
  return replace_data(chunk_data, [&](VoxelIndex index) -> bool { return edited[index]; }, {});
}

}  // namespace worldhold
