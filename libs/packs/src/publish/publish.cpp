#include "worldhold/packs/publish.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "ingest.hpp"
#include "manifest_writer.hpp"
#include "signing_key.hpp"

namespace worldhold::packs {
namespace {

using assets::Root;

constexpr std::uint8_t stamps_format = 1;

/// Absolute, without links, and without a slash at the end. It need not exist.
fs::path resolved(const fs::path& path) {
  std::error_code ignored;
  const fs::path whole = fs::weakly_canonical(fs::absolute(path, ignored), ignored);
  return whole.has_filename() ? whole : whole.parent_path();
}

bool lies_in(const fs::path& path, const fs::path& folder) {
  const fs::path relative = resolved(path).lexically_relative(resolved(folder));
  return !relative.empty() && *relative.begin() != "..";
}

Result<void> check_places(const PublishOptions& options) {
  const auto refuse = [](const char* cause, const fs::path& inner, const fs::path& outer) {
    return fail(Errc::invalid_argument, fmt::format(fmt::runtime(cause), inner.string(), outer.string()));
  };
  if (options.source.empty() || options.out.empty()) return fail(Errc::invalid_argument, "a folder's name is empty");
  if (lies_in(options.out, options.source) || lies_in(options.source, options.out)) {
    return refuse("one of {} and {} lies inside the other: keep them apart", options.source, options.out);
  }
  for (const fs::path& folder : {options.source, options.out}) {
    if (!lies_in(options.key, folder)) continue;
    return refuse("the secret key {} would be published with {}: keep it outside", options.key, folder);
  }
  return {};
}

/// Clients hold on to the key that they know, so a folder keeps its key for good.
Result<SigningKey> key_for(const PublishOptions& options, const std::optional<Root>& current) {
  auto key = SigningKey::read(options.key);
  const bool missing = !key && key.error().code == Errc::not_found;
  if (missing && !current) {
    options.warn(
        fmt::format("made the secret key {}: keep it safe, since every later version needs it", options.key.string()));
    return SigningKey::create(options.key);
  }
  if (missing || (key && current && key->public_key() != current->key)) {
    return fail(Errc::denied,
                fmt::format("{} is signed by the key {}, and {} {}: give that key, or publish to a new folder",
                            options.out.string(), assets::to_hex(current->key), options.key.string(),
                            missing ? "does not exist" : "is another"));
  }
  return key;
}

/// What the current version holds, with its blobs offered to `packs`.
Result<Catalogue> read_catalogue(PublishedFolder& folder, const Root& root, PackSet& packs) {
  Catalogue catalogue;
  catalogue.entries.reserve(root.assets);
  std::optional<std::uint64_t> lost_pack;
  const auto offer = [&](const assets::Blob& blob) {
    if (blob.size == 0) return;
    if (!folder.holds(blob)) lost_pack = blob.pack;
    packs.reuse(blob);
  };
  const auto visited =
      folder.visit(root, {offer, [&](const assets::Entry& entry) { catalogue.entries.push_back(entry); }});
  if (!visited || lost_pack) {
    const std::string cause =
        visited ? assets::pack_path(*lost_pack) + " is missing or cut short" : visited.error().message;
    return fail(Errc::corrupt, fmt::format("the current version in {} is not whole: {}; --repack writes all afresh",
                                           folder.path().string(), cause));
  }

  // Stamps only save time, so any doubt about them means that the files are read.
  const Buffer stamps = read_file(folder.path() / ".stamps", UINT32_MAX).value_or(Buffer());
  ByteReader in(stamps);
  const bool usable = in.fixed<std::uint8_t>() == stamps_format && in.fixed<assets::Version>() == root.version;
  catalogue.stamps.resize(catalogue.entries.size());
  for (std::uint64_t& stamp : catalogue.stamps) stamp = usable ? in.fixed<std::uint64_t>() : 0;
  return catalogue;
}

Result<void> write_stamps(const fs::path& out, assets::Version version, const std::vector<std::uint64_t>& stamps) {
  Buffer bytes;
  ByteWriter writer(bytes);
  writer.fixed(stamps_format);
  writer.fixed(version);
  for (const std::uint64_t stamp : stamps) writer.fixed(stamp);
  return replace_file(out / ".stamps", bytes);
}

/// An entry for each name: the one from before where there is one.
Catalogue carry_over(std::vector<std::string> names, const Catalogue& before) {
  Catalogue catalogue{std::vector<assets::Entry>(names.size()), std::vector<std::uint64_t>(names.size())};
  for (std::size_t i = 0, old = 0; i < names.size(); ++i) {
    while (old < before.entries.size() && before.entries[old].name < names[i]) ++old;
    if (old < before.entries.size() && before.entries[old].name == names[i]) {
      catalogue.entries[i] = before.entries[old];
      catalogue.stamps[i] = before.stamps[old];
    } else {
      catalogue.entries[i].name = std::move(names[i]);
    }
  }
  return catalogue;
}

assets::Version version_after(const std::optional<Root>& current) {
  const auto now = std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds{1};
  return std::max<assets::Version>(now, current ? current->version + 1 : 1);
}

/// One version on its way into a locked folder.
class Edition {
 public:
  Edition(const PublishOptions& options, PublishedFolder& folder, const std::optional<Root>& current)
      : options_(options), folder_(folder), current_(current), packs_(options.out) {}

  Result<Published> publish(std::vector<std::string> names, const std::vector<ZonePlan>& zones, const SigningKey& key) {
    if (builds_on_current()) {
      auto before = read_catalogue(folder_, *current_, packs_);
      if (!before) return fail(before.error());
      before_ = std::move(*before);
    }
    catalogue_ = carry_over(std::move(names), before_);
    return ingest(options_, order_by_zone(zones, catalogue_.entries.size()), catalogue_, packs_)
        .and_then([&] { return write_manifest(zones); })
        .and_then([&](const Root& root) { return commit(root, key); });
  }

 private:
  bool builds_on_current() const { return current_ && !options_.repack; }

  /// The current root itself, if nothing has changed.
  Result<Root> write_manifest(const std::vector<ZonePlan>& plans) {
    BlobPacker packer(packs_, PackSet::Stream::manifest, options_.zstd_level);
    const auto zones = write_zones(plans, catalogue_.entries, packer);
    if (!zones) return fail(zones.error());
    Buffer delta = builds_on_current() ? encode_delta(before_.entries, catalogue_.entries) : Buffer();
    if (builds_on_current() && delta.empty() && *zones == current_->zones) return *current_;

    const auto top_page = write_pages(catalogue_.entries, packer);
    if (!top_page) return fail(top_page.error());
    const auto history =
        builds_on_current() ? write_history(folder_, *current_, std::move(delta), packer) : assets::Blob{};
    if (!history) return fail(history.error());
    Root root{.version = version_after(current_),
              .assets = catalogue_.entries.size(),
              .top_page = *top_page,
              .zones = *zones,
              .history = *history};
    for (const assets::Entry& entry : catalogue_.entries) root.bytes += entry.size;
    return root;
  }

  Result<Published> commit(const Root& root, const SigningKey& key) {
    Published published{root.version, key.public_key(), root.assets, root.bytes};
    published.changed = !current_ || root.version != current_->version;
    Result<void> done;
    if (catalogue_.stamps != before_.stamps || published.changed) {
      done = write_stamps(options_.out, root.version, catalogue_.stamps);
    }
    if (published.changed) {
      const Buffer bytes = key.sign(root);
      done = done.and_then([&] { return packs_.sync(); })
                 .and_then([&] { return replace_file(folder_.version_path(root.version), bytes); })
                 .and_then([&] {
                   packs_.keep();
                   return replace_file(options_.out / assets::root_path, bytes);
                 });
      published.packs_written = packs_.packs_written();
      published.bytes_written = packs_.bytes_written();
    }
    return done.map([&] { return published; });
  }

  const PublishOptions& options_;
  PublishedFolder& folder_;
  const std::optional<Root>& current_;
  PackSet packs_;
  Catalogue before_;
  Catalogue catalogue_;
};

}  // namespace

Result<Published> publish(const PublishOptions& given) {
  PublishOptions options = given;
  if (options.key.empty()) options.key = resolved(options.out).string() + ".key";
  if (auto placed = check_places(options); !placed) return fail(placed.error());

  auto names = scan(options.source, options.warn);
  if (!names) return fail(names.error());
  const std::string usual_zones = "asset-zones.toml";
  if (options.zones.empty() && std::binary_search(names->begin(), names->end(), usual_zones)) {
    options.zones = options.source / usual_zones;
  }
  const auto zones = options.zones.empty() ? std::vector<ZonePlan>() : read_zones(options.zones, *names, options.warn);
  if (!zones) return fail(zones.error());

  const auto folder = make_folders(options.out).and_then([&] { return PublishedFolder::lock(options.out); });
  if (!folder) return fail(folder.error());
  const auto root = (*folder)->read_root(options.out / assets::root_path);
  if (!root && root.error().code != Errc::not_found) return fail(root.error());
  const std::optional<Root> current = root ? std::optional(*root) : std::nullopt;
  const auto key = key_for(options, current);
  if (!key) return fail(key.error());

  return make_folders(options.out / "packs")
      .and_then([&] { return make_folders(options.out / "versions"); })
      .and_then([&] { return Edition(options, **folder, current).publish(std::move(*names), *zones, *key); });
}

}  // namespace worldhold::packs
