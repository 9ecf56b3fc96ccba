#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "key.hpp"
#include "worldhold/base/bytes.hpp"
#include "worldhold/base/random.hpp"

namespace worldhold::store {

inline constexpr std::uint32_t format_version = 1;
inline constexpr std::uint32_t segment_bytes_max = 1 << 24;
inline constexpr std::uint32_t header_bytes_max = 31;

/// Where a record lies: its segment's slot, its offset and its size. The default refers to nothing.
struct Ref {
  std::uint64_t bits = 0;

  static constexpr Ref to(std::uint32_t slot, std::uint32_t offset, std::uint32_t bytes, bool erasure = false) {
    return {std::uint64_t{slot} << 48 | std::uint64_t{offset} << 24 | bytes | (erasure ? erasure_bits : 0)};
  }
  /// Stands for whatever a damaged index page held.
  static constexpr Ref lost() { return {std::uint64_t{0xffff} << 48}; }

  constexpr std::uint32_t slot() const { return bits >> 48; }
  constexpr std::uint32_t offset() const { return bits >> 24 & 0xffffff; }
  constexpr std::uint32_t bytes() const { return bits & (is_erasure() ? 0xff : 0xffffff); }
  constexpr std::uint32_t end() const { return offset() + bytes(); }
  constexpr bool is_erasure() const { return (bits & erasure_bits) == erasure_bits; }
  constexpr bool is_value() const { return bits != 0 && !is_erasure(); }
  constexpr explicit operator bool() const { return bits != 0; }
  bool operator==(const Ref&) const = default;

  /// No value is so large.
  static constexpr std::uint32_t erasure_bits = 0xffff00;
};

struct Change {
  Key key;
  Ref ref;
};

/// A note is the store's own: an index page, or in the log a mark. An end says that the log goes on in the next file.
enum class Kind : std::uint8_t { value, erasure, note, end };

/// Orders a chunk's records when there is no index. A round is the time between two checkpoints: what is logged in it
/// is stamped with twice its number, and what its checkpoint writes with one more.
constexpr std::uint64_t log_stamp(std::uint64_t round) { return 2 * round; }
constexpr std::uint64_t checkpoint_stamp(std::uint64_t round) { return 2 * round + 1; }
constexpr std::uint64_t round_of(std::uint64_t stamp) { return stamp / 2; }

struct Header {
  Kind kind = Kind::value;
  ChunkPos pos;
  std::uint64_t stamp = 0;
  std::uint32_t value_bytes = 0;
  bool ends_batch = true;

  std::uint32_t record_bytes() const;
};

inline constexpr Key note_key = key_of({});

/// Goes into a record's checksums, so that it is sound only in the place and the segment that it was written for.
constexpr std::uint64_t salt_at(std::uint64_t seed, std::uint64_t offset) { return mix_bits(seed + offset); }

std::uint64_t hash_bytes(Bytes bytes);

/// Writes a record of `header.record_bytes()`. The value may already lie in its place.
void write_record(std::uint8_t* to, const Header& header, Bytes value, std::uint64_t salt);

/// How far into a record its value starts.
inline std::uint32_t header_bytes_of(const std::uint8_t* record) { return record[6] & header_bytes_max; }

/// As read only once, so that values do not push the index out of the CPU's caches.
inline void prefetch_record(Bytes record) {
  for (std::size_t at = 0; at < std::min<std::size_t>(record.size(), 4096); at += 64)
    __builtin_prefetch(&record[at], 0, 0);
}

// These read mapped memory: they survive a bus error, and verify their own copy of the bytes.

/// Whether `record` is sound and belongs to `key`.
bool read_record(Bytes record, std::uint64_t salt, Key key, Buffer& value, Header* header = nullptr);

struct Scanned {
  Header header;
  std::uint32_t bytes;
  /// False: the header can be trusted, but not the value.
  bool sound;
};
/// The record at `offset` of a file, or nothing if no header is there.
std::optional<Scanned> scan_record(Bytes file, std::uint64_t seed, std::uint64_t offset, Buffer& value);

bool copy_mapped(Bytes from, Buffer& to);

}  // namespace worldhold::store
