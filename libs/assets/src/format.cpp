#include "worldhold/assets/format.hpp"

#include <algorithm>

#include "worldhold/assets/host.hpp"

namespace worldhold::assets {
namespace {

constexpr std::string_view root_magic = "WHAS";
constexpr std::uint8_t root_format = 1;

/// Most blobs lie right behind the one before them in a list, and so need no place of their own.
void write_blob(ByteWriter& out, const Blob& blob, const Blob& before = {}) {
  const bool follows = blob.pack == before.pack && blob.offset == before.offset + before.stored_size;
  out.varint(blob.size);
  if (blob.size == 0) return;
  out.fixed(blob.hash);
  out.varint(std::uint64_t{blob.stored_size} << 1 | (follows ? 1 : 0));
  if (follows) return;
  out.fixed(blob.pack);
  out.varint(blob.offset);
}

Blob read_blob(ByteReader& in, const Blob& before = {}) {
  Blob blob;
  blob.size = static_cast<std::uint32_t>(in.varint(blob_bytes_max));
  if (blob.size == 0) return blob;
  blob.hash = in.fixed<Hash>();
  const std::uint64_t stored = in.varint(std::uint64_t{blob.size} << 1 | 1);
  const bool follows = (stored & 1) != 0;
  blob.stored_size = static_cast<std::uint32_t>(stored >> 1);
  blob.pack = follows ? before.pack : in.fixed<std::uint64_t>();
  const std::uint64_t offset = follows ? std::uint64_t{before.offset} + before.stored_size : in.varint();
  if (blob.stored_size == 0 || offset > UINT32_MAX - blob_bytes_max) in.reject();
  blob.offset = static_cast<std::uint32_t>(offset);
  return blob;
}

tl::unexpected<Error> malformed(const char* what) {
  return fail(Errc::corrupt, std::string("the manifest has a malformed ") + what + ": publish it again");
}

/// Reads records until the bytes end. `read` also sees the record before, or a blank one.
template <class T, class Read>
Result<std::vector<T>> decode_list(Bytes bytes, const char* what, Read read) {
  std::vector<T> list;
  const T blank{};
  ByteReader in(bytes);
  while (!in.rest().empty()) list.push_back(read(in, list.empty() ? blank : list.back()));
  if (!in.ok()) return malformed(what);
  return list;
}

}  // namespace

Buffer encode_root(const Root& root) {
  Buffer bytes;
  ByteWriter out(bytes);
  out.raw(bytes_of(root_magic));
  out.fixed(root_format);
  out.fixed(root.key);
  out.fixed(root.version);
  out.varint(root.assets);
  out.varint(root.bytes);
  for (const Blob* blob : {&root.top_page, &root.zones, &root.history}) write_blob(out, *blob);
  out.fixed(root.signature);
  return bytes;
}

Result<Root> decode_root(Bytes bytes) {
  ByteReader in(bytes);
  if (text_of(in.raw(root_magic.size())) != root_magic) {
    return fail(Errc::corrupt, "this is not the root of published assets");
  }
  if (const auto format = in.fixed<std::uint8_t>(); format > root_format) {
    return fail(Errc::too_new, "the assets have format " + std::to_string(format) + ", and this program reads up to " +
                                   std::to_string(root_format) + ": upgrade it");
  }
  Root root;
  root.key = in.fixed<PublicKey>();
  root.version = in.fixed<Version>();
  root.assets = in.varint();
  root.bytes = in.varint();
  for (Blob* blob : {&root.top_page, &root.zones, &root.history}) *blob = read_blob(in);
  root.signature = in.fixed<Signature>();
  if (!in.finished() || root.version == 0) return fail(Errc::corrupt, "the root is damaged");
  return root;
}

Result<Root> open_root(Algorithms& algorithms, Bytes bytes) {
  auto root = decode_root(bytes);
  if (root && !algorithms.verify(root->key, bytes.first(bytes.size() - sizeof(Signature)), root->signature)) {
    return fail(Errc::corrupt, "the root does not match its signature");
  }
  return root;
}

bool unpack(Algorithms& algorithms, const Blob& blob, Bytes stored, Buffer& plain) {
  if (stored.size() == blob.size) {
    plain.assign(stored.begin(), stored.end());
  } else {
    plain.resize(blob.size);
    if (!algorithms.decompress(stored, plain)) return false;
  }
  return algorithms.hash(plain) == blob.hash;
}

void PageWriter::add(const Entry& entry) {
  const auto shared = static_cast<std::size_t>(
      std::mismatch(name_.begin(), name_.end(), entry.name.begin(), entry.name.end()).first - name_.begin());
  ByteWriter out(bytes_);
  out.varint(shared << 2 | static_cast<std::size_t>(entry.kind));
  out.text(std::string_view(entry.name).substr(shared));
  if (entry.kind == Entry::Kind::pieces) out.varint(entry.size);
  write_blob(out, entry.blob, blob_);
  name_ = entry.name;
  blob_ = entry.blob;
}

const Entry* PageReader::next() {
  if (in_.rest().empty()) return nullptr;
  const std::uint64_t head = in_.varint(entry_.name.size() << 2 | 3);
  const auto shared = static_cast<std::size_t>(head >> 2);
  const std::string_view suffix = in_.text();
  const bool ascends = std::exchange(first_, false) || suffix > std::string_view(entry_.name).substr(shared);
  if (!ascends || shared + suffix.size() > name_bytes_max) in_.reject();
  entry_.name.resize(shared);
  entry_.name += suffix;
  entry_.kind = static_cast<Entry::Kind>(head & 3);
  if (entry_.kind == Entry::Kind::pieces) entry_.size = in_.varint(asset_bytes_max);
  entry_.blob = read_blob(in_, entry_.blob);
  if (entry_.kind != Entry::Kind::pieces) entry_.size = entry_.blob.size;
  return in_.ok() ? &entry_ : nullptr;
}

Result<void> PageReader::finish() const {
  if (!in_.ok()) return malformed("page");
  return {};
}

Buffer encode_pieces(const std::vector<Blob>& pieces) {
  Buffer bytes;
  ByteWriter out(bytes);
  Blob before;
  for (const Blob& piece : pieces) write_blob(out, piece, std::exchange(before, piece));
  return bytes;
}

Result<std::vector<Blob>> decode_pieces(Bytes bytes, std::uint64_t asset_size) {
  std::uint64_t total = 0;
  auto pieces = decode_list<Blob>(bytes, "list of pieces", [&](ByteReader& in, const Blob& before) {
    const Blob piece = read_blob(in, before);
    if (piece.size == 0) in.reject();
    total += piece.size;
    return piece;
  });
  if (total != asset_size) return malformed("list of pieces");
  return pieces;
}

Buffer encode_zones(const std::vector<Zone>& zones) {
  Buffer bytes;
  ByteWriter out(bytes);
  for (const Zone& zone : zones) {
    out.text(zone.name);
    out.varint(zone.neighbours.size());
    for (const std::uint32_t neighbour : zone.neighbours) out.varint(neighbour);
    out.varint(zone.assets);
    out.varint(zone.bytes);
    write_blob(out, zone.members);
  }
  return bytes;
}

Result<std::vector<Zone>> decode_zones(Bytes bytes) {
  std::size_t zones_needed = 0;
  auto zones = decode_list<Zone>(bytes, "list of zones", [&](ByteReader& in, const Zone&) {
    Zone zone{.name = std::string(in.text())};
    zone.neighbours.resize(static_cast<std::size_t>(in.varint(in.rest().size())));
    for (std::uint32_t& neighbour : zone.neighbours) {
      neighbour = static_cast<std::uint32_t>(in.varint(bytes.size()));
      zones_needed = std::max<std::size_t>(zones_needed, neighbour + 1);
    }
    zone.assets = in.varint();
    zone.bytes = in.varint();
    zone.members = read_blob(in);
    return zone;
  });
  if (zones && zones->size() < zones_needed) return malformed("list of zones");
  return zones;
}

Buffer encode_ranges(const std::vector<NameRange>& ranges) {
  Buffer bytes;
  ByteWriter out(bytes);
  for (const NameRange& range : ranges) {
    out.text(range.first);
    out.text(range.end);
  }
  return bytes;
}

Result<std::vector<NameRange>> decode_ranges(Bytes bytes) {
  return decode_list<NameRange>(bytes, "zone", [](ByteReader& in, const NameRange& before) {
    NameRange range{std::string(in.text()), std::string(in.text())};
    if (range.first < before.end || range.end <= range.first) in.reject();
    return range;
  });
}

Buffer encode_history(const std::vector<Step>& steps) {
  Buffer bytes;
  ByteWriter out(bytes);
  for (const Step& step : steps) {
    out.fixed(step.from);
    write_blob(out, step.delta);
  }
  return bytes;
}

Result<std::vector<Step>> decode_history(Bytes bytes) {
  std::uint64_t total = 0;
  auto steps = decode_list<Step>(bytes, "history", [&](ByteReader& in, const Step&) {
    const Step step{in.fixed<Version>(), read_blob(in)};
    total += step.delta.size;
    return step;
  });
  if (steps && (steps->size() > history_steps_max || total > history_bytes_max)) return malformed("history");
  return steps;
}

}  // namespace worldhold::assets
