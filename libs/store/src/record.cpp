#include "record.hpp"

#if defined(__x86_64__)
#include <xxh_x86dispatch.h>
#else
#include <xxhash.h>
#endif

#include "guard.hpp"
#include "worldhold/store/store.hpp"

namespace worldhold::store {
namespace {

constexpr std::uint32_t header_check_offset = 4, flags_offset = 6, fields_offset = 7;
constexpr std::uint8_t ends_batch_flag = 0x20;
constexpr int kind_shift = 6;

using HeaderCopy = std::array<std::uint8_t, header_bytes_max + 1>;

std::array<std::uint64_t, 5> fields_of(const Header& header) {
  return {to_zigzag(header.pos.x), to_zigzag(header.pos.y), to_zigzag(header.pos.z), header.stamp, header.value_bytes};
}

std::uint64_t hash_header(const std::uint8_t* header, std::uint64_t salt) {
  return mix_bits(hash_bytes({header + flags_offset, header + header_bytes_of(header)}) ^ salt);
}

std::uint32_t record_check(std::uint64_t header_hash, Key key, Bytes value) {
  return static_cast<std::uint32_t>(mix_bits(mix_bits(header_hash + key) ^ hash_bytes(value)));
}

bool header_is_sound(const HeaderCopy& copy, std::uint64_t header_hash) {
  return load<std::uint16_t>(&copy[header_check_offset]) == static_cast<std::uint16_t>(header_hash);
}

/// Copies as much as a header could take, and says whether the length that it claims is possible.
bool copy_header(Bytes from, HeaderCopy& copy) {
  if (from.size() >= copy.size()) {
    std::memcpy(copy.data(), from.data(), copy.size());
  } else {
    copy = {};
    std::copy(from.begin(), from.end(), copy.begin());
  }
  return header_bytes_of(copy.data()) > fields_offset && header_bytes_of(copy.data()) <= from.size();
}

std::optional<Header> parse_header(const HeaderCopy& copy) {
  ByteReader in({&copy[fields_offset], &copy[header_bytes_of(copy.data())]});
  const auto coordinate = [&] { return static_cast<std::int32_t>(from_zigzag(in.varint(2 * axis_bias - 1))); };
  const Header header{.kind = static_cast<Kind>(copy[flags_offset] >> kind_shift),
                      .pos = {coordinate(), coordinate(), coordinate()},
                      .stamp = in.varint(),
                      .value_bytes = static_cast<std::uint32_t>(in.varint(value_bytes_max)),
                      .ends_batch = (copy[flags_offset] & ends_batch_flag) != 0};
  if (!in.finished()) return std::nullopt;
  return header;
}

}  // namespace

std::uint64_t hash_bytes(Bytes bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

std::uint32_t Header::record_bytes() const {
  std::uint32_t bytes = fields_offset + value_bytes;
  for (const std::uint64_t field : fields_of(*this)) bytes += (std::bit_width(field | 1) + 6) / 7;
  return bytes;
}

void write_record(std::uint8_t* to, const Header& header, Bytes value, std::uint64_t salt) {
  std::uint8_t* body = to + fields_offset;
  for (const std::uint64_t field : fields_of(header)) body = save_varint(body, field);
  to[flags_offset] = static_cast<std::uint8_t>((body - to) | (header.ends_batch ? ends_batch_flag : 0) |
                                               static_cast<int>(header.kind) << kind_shift);
  if (!value.empty() && value.data() != body) std::memcpy(body, value.data(), value.size());
  const std::uint64_t header_hash = hash_header(to, salt);
  save(to + header_check_offset, static_cast<std::uint16_t>(header_hash));
  save(to, record_check(header_hash, key_of(header.pos), value));
}

bool read_record(Bytes record, std::uint64_t salt, Key key, Buffer& value, Header* header) {
  // The value's start is known only once the header has arrived, so ask for both at once.
  prefetch_record(record);
  HeaderCopy copy;
  value.clear();
  value.reserve(record.size());
  const bool copied = guarded([&] {
    if (!copy_header(record, copy)) return false;
    value.assign(record.begin() + header_bytes_of(copy.data()), record.end());
    return true;
  });
  if (!copied) return false;
  const std::uint64_t header_hash = hash_header(copy.data(), salt);
  if (!header_is_sound(copy, header_hash)) return false;
  if (load<std::uint32_t>(copy.data()) != record_check(header_hash, key, value)) return false;
  if (header != nullptr) *header = parse_header(copy).value_or(Header{});
  return true;
}

std::optional<Scanned> scan_record(Bytes file, std::uint64_t seed, std::uint64_t offset, Buffer& value) {
  if (offset >= file.size()) return std::nullopt;
  const Bytes rest = file.subspan(offset);
  const std::uint64_t salt = salt_at(seed, offset);
  HeaderCopy copy;
  if (!guarded([&] { return copy_header(rest, copy); })) return std::nullopt;
  const auto header = parse_header(copy);
  if (!header || !header_is_sound(copy, hash_header(copy.data(), salt))) return std::nullopt;
  const std::uint32_t bytes = header_bytes_of(copy.data()) + header->value_bytes;
  return Scanned{*header, bytes,
                 bytes <= rest.size() && read_record(rest.first(bytes), salt, key_of(header->pos), value)};
}

bool copy_mapped(Bytes from, Buffer& to) {
  to.resize(from.size());
  return guarded([&] {
    std::copy(from.begin(), from.end(), to.begin());
    return true;
  });
}

}  // namespace worldhold::store
