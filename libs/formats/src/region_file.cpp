#include "region_file.hpp"

#include <fmt/core.h>

#include "limits.hpp"

namespace worldhold::formats {
namespace {

constexpr std::uint64_t sector_bytes = 4096;
constexpr std::uint64_t region_header_bytes = 2 * sector_bytes;
constexpr int stored_apart = 0x80;

Result<Bytes> unpack_chunk(int compression, Bytes packed, Unpacker& unpacker) {
  ByteReader in(packed);
  switch (compression) {
    case 1:
      return unpacker.gzip(packed, piece_bytes_max);
    case 2:
      return unpacker.zlib(in, piece_bytes_max);
    case 3:
      return packed;
    case 4:
      return unpacker.lz4_blocks(packed, piece_bytes_max);
    default:
      return fail(Errc::corrupt, fmt::format("its compression, number {}, is unknown", compression));
  }
}

}  // namespace

Result<RegionFile> RegionFile::open(const std::filesystem::path& path) {
  auto file = InputFile::open(path);
  if (!file) return fail(file.error());
  RegionFile region(path, std::move(*file));
  if (region.file_.size() == 0) return region;
  if (region.file_.size() < region_header_bytes) {
    return fail(Errc::corrupt, "it is cut short or not a Minecraft region: it ends within the header of 8,192 bytes");
  }
  if (auto read = region.file_.read(0, region.slots_); !read) return fail(read.error());
  return region;
}

Result<int> RegionFile::read_packed(SectionPos column, Buffer& packed) const {
  const std::uint64_t offset = (slot(column) >> 8) * sector_bytes;
  if (offset < region_header_bytes) return fail(Errc::corrupt, "its place lies in the file's header");
  if (offset >= file_.size()) {
    return fail(Errc::corrupt, "it lies past the end of the file, which is cut short or not a Minecraft region");
  }
  std::array<std::uint8_t, 5> head;
  if (auto read = file_.read(offset, head); !read) return fail(read.error());
  const std::uint64_t length = load_big<std::uint32_t>(head.data());
  if (length == 0) return fail(Errc::corrupt, "its length is zero");

  if ((head[4] & stored_apart) != 0) {
    const std::string name = fmt::format("c.{}.{}.mcc", column.x, column.z);
    auto apart = read_whole_file(path_.parent_path() / name, piece_bytes_max);
    if (!apart) return fail(Errc::corrupt, fmt::format("its file {}: {}", name, apart.error().message));
    packed = std::move(*apart);
    return head[4] & ~stored_apart;
  }
  if (offset + 4 + length > file_.size()) return fail(Errc::corrupt, "the file is cut short in the middle of it");
  if (length > piece_bytes_max) return over_limit("it is", piece_bytes_max);
  packed.resize(length - 1);
  return file_.read(offset + head.size(), packed).map([&]() -> int { return head[4]; });
}

Result<nbt::Tag> RegionFile::read(SectionPos column, Workbench& bench) const {
  return read_packed(column, bench.packed)
      .and_then([&](int compression) { return unpack_chunk(compression, bench.packed, bench.unpackers[0]); })
      .and_then(nbt::parse);
}

}  // namespace worldhold::formats
