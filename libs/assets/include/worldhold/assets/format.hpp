#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "worldhold/base/bytes.hpp"
#include "worldhold/base/error.hpp"

// The published files, as docs/asset-format.md specifies them. Every decoder takes untrusted bytes.
namespace worldhold::assets {

/// The first 160 bits of a SHA-256.
using Hash = std::array<std::uint8_t, 20>;
using PublicKey = std::array<std::uint8_t, 32>;
using Signature = std::array<std::uint8_t, 64>;

/// When a version was published, in milliseconds since 1970. It always grows; 0 means none.
using Version = std::uint64_t;

inline constexpr std::size_t name_bytes_max = 1024;
inline constexpr std::uint32_t blob_bytes_max = 32 << 20;
inline constexpr std::uint64_t asset_bytes_max = std::uint64_t{16} << 30;
inline constexpr std::size_t root_bytes_max = 4096;
/// A client can catch up on this many versions through their deltas.
inline constexpr std::size_t history_steps_max = 32;
inline constexpr std::size_t history_bytes_max = 2 << 20;

inline constexpr std::string_view root_path = "root";
std::string pack_path(std::uint64_t pack);

struct HashHasher {
  std::size_t operator()(const Hash& hash) const { return load<std::size_t>(hash.data()); }
};

/// Bytes in a pack: a small asset, a piece of a large one, or a part of the manifest.
struct Blob {
  /// Of the plain bytes.
  Hash hash{};
  std::uint32_t size = 0;
  /// Less than `size` when the pack holds a zstd frame.
  std::uint32_t stored_size = 0;
  std::uint32_t offset = 0;
  std::uint64_t pack = 0;

  bool operator==(const Blob&) const = default;
};

/// A line of a manifest page or of a delta.
struct Entry {
  enum class Kind : std::uint8_t {
    whole,    // The blob is the asset.
    pieces,   // The blob lists the asset's pieces.
    page,     // The blob is the page for names from this one up to the next entry's.
    removed,  // In deltas only.
  };
  std::string name;
  Kind kind = Kind::whole;
  /// Of the asset.
  std::uint64_t size = 0;
  Blob blob;

  bool operator==(const Entry&) const = default;
};

/// The names from `first` up to, and without, `end`, in the order of their bytes.
struct NameRange {
  std::string first;
  std::string end;

  static NameRange all() { return {"", "\xff"}; }  // UTF-8 has no such byte.
  static NameRange between(const std::string& first, const std::string& last) { return {first, last + '\0'}; }
  bool operator==(const NameRange&) const = default;
};

struct Zone {
  std::string name;
  /// Indexes into the list of zones.
  std::vector<std::uint32_t> neighbours;
  std::uint64_t assets = 0;
  std::uint64_t bytes = 0;
  /// Holds the name ranges of its assets.
  Blob members;
};

/// The changes from one version to the next.
struct Step {
  Version from = 0;
  Blob delta;
};

struct Root {
  PublicKey key{};
  Version version = 0;
  std::uint64_t assets = 0;
  std::uint64_t bytes = 0;
  Blob top_page;
  Blob zones;
  /// Holds the latest steps, newest first.
  Blob history;
  Signature signature{};
};

/// Refuses a name that could lead out of a folder, or that some systems cannot store.
[[nodiscard]] Result<void> check_name(std::string_view name);

std::string to_hex(Bytes bytes);
/// Fills `out`; false unless `text` is exactly that many bytes.
[[nodiscard]] bool from_hex(std::string_view text, MutableBytes out);
[[nodiscard]] Result<PublicKey> parse_public_key(std::string_view text);

/// The signature is the last 64 bytes, and covers all before it. Decoding does not check it.
Buffer encode_root(const Root& root);
[[nodiscard]] Result<Root> decode_root(Bytes bytes);

/// Builds a page or a delta from entries in the order of their names.
class PageWriter {
 public:
  void add(const Entry& entry);
  const Buffer& bytes() const { return bytes_; }

 private:
  Buffer bytes_;
  std::string name_;
  Blob blob_;
};

/// Steps through a page or a delta, which has to outlive it.
class PageReader {
 public:
  explicit PageReader(Bytes page) : in_(page) {}

  /// Null at the end, or at damage. The entry lasts until the next call.
  const Entry* next();
  [[nodiscard]] Result<void> finish() const;

 private:
  ByteReader in_;
  Entry entry_;
  bool first_ = true;
};

Buffer encode_pieces(const std::vector<Blob>& pieces);
/// The pieces have to add up to `asset_size`.
[[nodiscard]] Result<std::vector<Blob>> decode_pieces(Bytes bytes, std::uint64_t asset_size);

Buffer encode_zones(const std::vector<Zone>& zones);
[[nodiscard]] Result<std::vector<Zone>> decode_zones(Bytes bytes);

Buffer encode_ranges(const std::vector<NameRange>& ranges);
[[nodiscard]] Result<std::vector<NameRange>> decode_ranges(Bytes bytes);

Buffer encode_history(const std::vector<Step>& steps);
[[nodiscard]] Result<std::vector<Step>> decode_history(Bytes bytes);

}  // namespace worldhold::assets
