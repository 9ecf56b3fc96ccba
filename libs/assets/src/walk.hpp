#pragma once

#include <memory>
#include <unordered_map>
#include <unordered_set>

#include "manifest.hpp"
#include "worldhold/assets/request.hpp"

namespace worldhold::assets {

/// Finds the assets that a request selects in one version, a page at a time.
class Walk {
 public:
  /// What came of one step. All empty: nothing yet, step again.
  struct Stride {
    enum class State { going, waiting_for_network, waiting_for_cache, finished };
    State state = State::going;
    std::vector<Entry> entries;
    /// The parts of the manifest that were read.
    std::vector<Hash> sources;
    /// To be fetched. Each is reported back through `settle`.
    std::vector<Blob> wanted;
    /// A name, or a stretch of names, that cannot be looked up. The walk goes on behind it.
    std::optional<std::pair<std::string, Error>> failure;
  };

  /// Keeps a reference to `request`.
  Walk(BlobStore& store, std::shared_ptr<Manifest> manifest, const Request& request);

  Stride step(Urgency urgency);
  void stop() { range_ = ranges_.size(); }
  /// A wanted blob has arrived, or will not.
  void settle(const Blob& blob, std::optional<Error> error);

  /// What the manifest states of the selection, before it is walked; 0 where it states nothing.
  std::uint64_t assets_expected() const { return assets_expected_; }
  std::uint64_t bytes_expected() const { return bytes_expected_; }
  const Manifest& manifest() const { return *manifest_; }

 private:
  void select_names();
  [[nodiscard]] Result<void> select_zones(Stride& stride);
  /// Null: not yet.
  [[nodiscard]] Result<SharedBuffer> read(const Blob& blob, Stride& stride);
  void want(const Blob& blob, Stride& stride);
  void wait_for(const Slice& slice, Stride& stride);
  void pass(const std::string& end, std::optional<Error> error, Stride& stride);

  BlobStore& store_;
  std::shared_ptr<Manifest> manifest_;
  const Request& request_;

  bool selected_ = false;
  /// In the order of their first names.
  std::vector<NameRange> ranges_;
  std::size_t range_ = 0;
  /// Where the current range goes on, once begun.
  std::string from_;
  bool range_had_assets_ = false;
  bool one_name_ = false;
  /// Whether to fetch pages even where deltas would do; undecided until it matters.
  std::optional<bool> direct_;

  std::unordered_set<Hash, HashHasher> on_the_way_;
  std::unordered_map<Hash, Error, HashHasher> lost_;
  std::uint64_t assets_expected_ = 0;
  std::uint64_t bytes_expected_ = 0;
};

/// Whether the request is for a single asset.
bool names_one_asset(const Request& request);

}  // namespace worldhold::assets
