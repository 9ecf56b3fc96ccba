#pragma once

#include <filesystem>
#include <functional>
#include <stop_token>
#include <string>

#include "worldhold/assets/format.hpp"

namespace worldhold::packs {

struct PublishOptions {
  std::filesystem::path source;
  std::filesystem::path out;
  /// The secret key, which is made if a first version finds none. Empty: OUT.key, beside the folder.
  std::filesystem::path key;
  /// Empty: asset-zones.toml in the source, if it is there.
  std::filesystem::path zones;
  int zstd_level = 3;
  /// Writes everything afresh and in order, so that pruning can drop all earlier packs.
  bool repack = false;
  /// 0: one a core, and at least eight.
  unsigned threads = 0;
  /// Hears of what was skipped or looks wrong, on the calling thread.
  std::function<void(const std::string&)> warn = [](const std::string&) {};
  /// Ends it early, with Errc::conflict and no new version.
  std::stop_token stop;
};

struct Published {
  assets::Version version = 0;
  assets::PublicKey key{};
  std::uint64_t assets = 0;
  std::uint64_t bytes = 0;
  /// False: all was as in the current version, which stays.
  bool changed = false;
  std::uint64_t packs_written = 0;
  std::uint64_t bytes_written = 0;
};

/// Makes the files under `source` the current version in `out`, durably. It only adds files, and replaces the root
/// last, so a failure or a crash leaves the version before. A second publisher or pruner of one folder is refused.
[[nodiscard]] Result<Published> publish(const PublishOptions& options);

/// Differs once a file under `source` has been added, removed or written. It reads no contents.
[[nodiscard]] Result<std::uint64_t> fingerprint(const std::filesystem::path& source);

struct Pruned {
  std::uint64_t versions = 0;
  std::uint64_t packs = 0;
  std::uint64_t bytes = 0;
};

/// Drops all but the newest `keep` versions, at least one, and every pack that those do not use.
[[nodiscard]] Result<Pruned> prune(const std::filesystem::path& out, std::size_t keep);

}  // namespace worldhold::packs
