#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "worldhold/assets/format.hpp"

namespace worldhold::assets {

enum class Urgency : std::uint8_t {
  blocking,  // Has connections of its own, and nothing else starts while it is on its way.
  soon,
  ahead,  // Leaves two connections free.
  idle,   // Only when nothing else is wanted, and under the rate cap.
};

struct Priority {
  Urgency urgency = Urgency::soon;
  /// Within an urgency the least goes first, so a distance serves. NaN counts as infinity.
  float rank = 0;

  bool operator==(const Priority&) const = default;
  bool operator<(const Priority& other) const {
    return urgency != other.urgency ? urgency < other.urgency : rank < other.rank;
  }
};

struct Request {
  enum class Scope {
    assets,      // Those in `names`. A name that ends in a slash stands for all in that folder.
    zones,       // The assets of the zones in `names`.
    neighbours,  // The assets of the neighbours of the zones in `names`.
    everything,
  };
  enum class Goal {
    deliver,  // Hand the bytes to the receiver, and cache them.
    store,    // Only see that they are in the cache.
    check,    // Fail those that are not in the cache, and download nothing.
    list,     // Only tell the receiver the names and sizes.
  };
  Scope scope = Scope::assets;
  std::vector<std::string> names;
  Goal goal = Goal::deliver;
  Priority priority;
};

struct Progress {
  /// Failed assets count as done. The totals of a list of names grow as the names are looked up.
  std::uint64_t assets_done = 0;
  std::uint64_t assets_total = 0;
  std::uint64_t bytes_done = 0;
  std::uint64_t bytes_total = 0;
  std::uint64_t failures = 0;
  /// The version that it reads, or 0 before it has begun.
  Version version = 0;
};

struct Asset {
  /// Distinct within a request.
  std::uint64_t number = 0;
  /// Lasts for the call. An asset that has begun has a name that passes check_name.
  std::string_view name;
  std::uint64_t size = 0;
};

/// Hears how one request goes, from inside the fetcher's methods, which it must not call. Assets interleave, and the
/// pieces of one come in any order. An error that it returns fails that asset alone.
class Receiver {
 public:
  virtual ~Receiver() = default;
  [[nodiscard]] virtual Result<void> begin(const Asset& /*asset*/) { return {}; }
  /// The bytes have been checked against their hash.
  [[nodiscard]] virtual Result<void> piece(const Asset& /*asset*/, std::uint64_t /*offset*/, Bytes /*bytes*/) {
    return {};
  }
  [[nodiscard]] virtual Result<void> complete(const Asset& /*asset*/) { return {}; }
  /// With or without a begin. The message names the asset.
  virtual void failed(const Asset& /*asset*/, const Error& /*error*/) {}
  /// The request starts again on another version; what has begun will not be completed.
  virtual void restart() {}
  /// The last call, with the first failure if there was one. It is not made after a cancellation.
  virtual void done(const Result<void>& /*outcome*/, const Progress& /*progress*/) {}
};

/// Gathers the one asset of a request in memory.
class Collector final : public Receiver {
 public:
  /// A larger asset has to be received in pieces.
  static constexpr std::uint64_t bytes_max = 1 << 30;

  using Done = std::function<void(Result<Buffer>, const Progress&)>;

  explicit Collector(Done on_done) : on_done_(std::move(on_done)) {}

  Result<void> begin(const Asset& asset) override;
  Result<void> piece(const Asset& asset, std::uint64_t offset, Bytes bytes) override;
  void restart() override { begun_ = false; }
  void done(const Result<void>& outcome, const Progress& progress) override;

 private:
  Done on_done_;
  Buffer bytes_;
  bool begun_ = false;
};

}  // namespace worldhold::assets
