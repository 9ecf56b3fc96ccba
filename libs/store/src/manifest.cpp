#include "manifest.hpp"

namespace worldhold::store {
namespace {

constexpr std::string_view manifest_magic = "WHSTORE\n";
/// The two copies share no sector.
constexpr std::size_t copy_alignment = 512;

void append_hash(Buffer& bytes) { ByteWriter(bytes).fixed(hash_bytes(bytes)); }

/// What is in front of a hash that fits it.
std::optional<Bytes> without_hash(Bytes bytes) {
  if (bytes.size() < sizeof(std::uint64_t)) return std::nullopt;
  const Bytes body = bytes.first(bytes.size() - sizeof(std::uint64_t));
  if (load<std::uint64_t>(bytes.data() + body.size()) != hash_bytes(body)) return std::nullopt;
  return body;
}

/// Gives each number of the head to `field`, in the order of the file.
template <class AnyManifest, class Field>
void for_each_field(AnyManifest& manifest, Field&& field) {
  auto& at = manifest.checkpoint;
  const auto each = [&](auto&... numbers) { (field(numbers), ...); };
  each(at.round, at.root.bits, at.mark, at.log_end.serial, at.log_end.offset, at.totals.chunks, at.totals.chunk_bytes,
       at.totals.erasures, at.totals.index_bytes, at.order_credit, at.order_cursor, manifest.data_serial,
       manifest.index_serial);
}

Result<Manifest> decode_manifest(Bytes copy, const std::string& path) {
  const auto damaged = fail(Errc::corrupt, path + " is damaged");
  ByteReader in(without_hash(copy).value_or(Bytes{}));
  if (text_of(in.raw(manifest_magic.size())) != manifest_magic) return damaged;
  if (auto known = check_format(path, in.fixed<std::uint32_t>()); !known) return fail(known.error());
  Manifest manifest;
  for_each_field(manifest, [&](auto& number) { number = in.varint(); });
  manifest.segments.resize(in.varint(in.rest().size()));
  for (Manifest::Entry& entry : manifest.segments) {
    entry.name.role = static_cast<Role>(in.varint(role_count - 1));
    entry.name.serial = in.varint();
    entry.name.slot = in.varint(0xfffe);
    entry.first_stamp = in.varint();
    entry.length = in.varint(segment_bytes_max);
    entry.live_bytes = in.varint(segment_bytes_max);
  }
  if (!in.ok()) return damaged;
  return manifest;
}

}  // namespace

Result<void> check_format(const std::string& path, std::uint32_t version) {
  if (version <= format_version) return {};
  return fail(Errc::too_new, path + " has format " + std::to_string(version) + ", but this program reads up to " +
                                 std::to_string(format_version) + ": upgrade it");
}

Result<Manifest> load_manifest(const Folder& folder) {
  const auto contents = folder.read(manifest_file);
  if (!contents) return fail(contents.error());
  const std::string path = (folder.path() / manifest_file).string();
  auto manifest = decode_manifest(Bytes(*contents).first(contents->size() / 2), path);
  if (manifest || manifest.error().code != Errc::corrupt) return manifest;
  return decode_manifest(Bytes(*contents).last(contents->size() / 2), path);
}

void save_manifest(Folder& folder, const Manifest& manifest) {
  Buffer copy;
  ByteWriter out(copy);
  out.raw(bytes_of(manifest_magic));
  out.fixed(format_version);
  for_each_field(manifest, [&](std::uint64_t number) { out.varint(number); });
  out.varint(manifest.segments.size());
  for (const Manifest::Entry& entry : manifest.segments) {
    out.varint(static_cast<std::uint64_t>(entry.name.role));
    out.varint(entry.name.serial);
    out.varint(entry.name.slot);
    out.varint(entry.first_stamp);
    out.varint(entry.length);
    out.varint(entry.live_bytes);
  }
  const std::size_t hash_size = sizeof(std::uint64_t);
  copy.resize((copy.size() + hash_size + copy_alignment - 1) / copy_alignment * copy_alignment - hash_size);
  append_hash(copy);

  const auto draft = folder.open(manifest_draft_file);
  folder.write(draft.get(), 0, copy);
  folder.write(draft.get(), copy.size(), copy);
  folder.sync(draft.get());
  // The segments' names have to be durable before a manifest that uses them.
  folder.sync_names();
  folder.rename(manifest_draft_file, manifest_file);
  folder.sync_names();
}

Result<LogPosition> load_synced(const Folder& folder) {
  const auto contents = folder.read(synced_file);
  if (!contents && contents.error().code != Errc::not_found) return fail(contents.error());
  ByteReader in(contents ? without_hash(*contents).value_or(Bytes{}) : Bytes{});
  return LogPosition{in.fixed<std::uint64_t>(), in.fixed<std::uint32_t>()};
}

void save_synced(Folder& folder, File* file, LogPosition position) {
  Buffer bytes;
  ByteWriter(bytes).fixed(position.serial);
  ByteWriter(bytes).fixed(position.offset);
  append_hash(bytes);
  folder.write(file, 0, bytes);
}

}  // namespace worldhold::store
