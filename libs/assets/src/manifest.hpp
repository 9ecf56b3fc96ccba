#pragma once

#include <span>
#include <vector>

#include "blob_store.hpp"

namespace worldhold::assets {

/// The answer to "which assets lie at the start of this range?", or what stands in its way.
struct Slice {
  Presence presence = Presence::absent;
  /// Where the answer, or the gap in it, ends.
  std::string end;
  std::vector<Entry> entries;
  /// The parts of the manifest that the answer came from.
  std::vector<Hash> sources;

  /// When absent: what to fetch before asking again.
  std::vector<Blob> needed;
  /// These are the history or its deltas, and the page itself would do instead.
  bool needs_deltas = false;
  /// The page that points to the needed one.
  SharedBuffer parent;
};

/// The names of one version. A scattered update changes most pages, so where the cache has an earlier version's page,
/// that is used with the deltas since then laid over it.
class Manifest {
 public:
  /// This version's root, then those of earlier ones, newest first.
  explicit Manifest(std::vector<Root> roots) : roots_(std::move(roots)) {}

  const Root& root() const { return roots_.front(); }
  const std::vector<Root>& roots() const { return roots_; }

  /// Reads one page's worth from memory and the cache. Deltas that are at hand are used in any case.
  [[nodiscard]] Result<Slice> slice(BlobStore& store, const NameRange& range, bool may_ask_for_deltas);

  /// Whether one more lookup should fetch its pages, which get a few assets sooner than the deltas would.
  bool spend_direct_lookup() { return direct_lookups_++ < 8; }

 private:
  [[nodiscard]] Result<Slice> load_deltas(BlobStore& store);
  void lay_changes_over(const std::string& first, Slice& slice) const;

  std::vector<Root> roots_;
  /// The deltas have been loaded, and lead here from every version since this one.
  std::optional<Version> reach_;
  /// The last word on each name that they mention, in order.
  std::vector<Entry> changes_;
  std::vector<Hash> change_sources_;
  int direct_lookups_ = 0;
};

/// The children of `parent` that hold names of `ranges`, from `from` on. The ranges are in order.
std::vector<Blob> children_within(Bytes parent, const std::string& from, std::span<const NameRange> ranges);

}  // namespace worldhold::assets
