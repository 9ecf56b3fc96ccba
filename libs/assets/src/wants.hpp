#pragma once

#include <map>
#include <set>
#include <vector>

#include "link.hpp"

namespace worldhold::assets {

/// A pack, and an offset in it.
using Place = std::pair<std::uint64_t, std::uint64_t>;

/// One job's interest in a blob. `asset` and `offset` are the job's own notes.
struct Claim {
  JobId job = 0;
  Priority priority;
  std::uint32_t asset = 0;
  std::uint64_t offset = 0;
};

/// A blob that is yet to arrive. It is queued, asleep after a failure, or moving in a transfer.
struct Want {
  Blob blob;
  Cache::Kind kind = Cache::Kind::content;
  /// The best of its claims'.
  Priority priority;
  int failures = 0;
  TransferId transfer = 0;
  std::uint64_t sequence = 0;
  std::optional<Instant> wakes;
  std::vector<Claim> claims;
  /// Its first bytes, which outlast a broken transfer.
  Buffer received;

  Place place() const { return {blob.pack, blob.offset}; }
  std::uint64_t next_byte() const { return blob.offset + received.size(); }
  std::uint64_t end() const { return std::uint64_t{blob.offset} + blob.stored_size; }
  bool queued() const { return transfer == 0 && !wakes; }
};

/// All that is wanted, by place, by priority and by job. A reference lasts until that want is taken or cancelled.
class Wants {
 public:
  using ByPlace = std::map<Place, Want>;

  /// Equal blobs share one want. False: a different blob is wanted from the same place.
  [[nodiscard]] bool add(const Blob& blob, Cache::Kind kind, const Claim& claim);
  /// Without a priority, the job's claims are dropped.
  void change_claims(JobId job, std::optional<Priority> priority);
  Want take(Want& want);

  void queue(Want& want) { settle(want, 0, std::nullopt); }
  void move(Want& want, TransferId transfer) { settle(want, transfer, std::nullopt); }
  void sleep(Want& want, Instant until) { settle(want, 0, until); }
  /// Queues those whose sleep is over, and says when the next is.
  std::optional<Instant> wake(Instant now);

  Want* first_queued() { return queued_.empty() ? nullptr : *queued_.begin(); }
  /// How many are moving in that transfer.
  std::size_t load_of(TransferId transfer) const;
  ByPlace& by_place() { return by_place_; }
  std::uint64_t bytes() const { return bytes_; }

 private:
  struct Sooner {
    bool operator()(const Want* a, const Want* b) const {
      return a->priority == b->priority ? a->sequence < b->sequence : a->priority < b->priority;
    }
  };
  void unlist(Want& want);
  void settle(Want& want, TransferId transfer, std::optional<Instant> wakes);
  void update_priority(Want& want);

  ByPlace by_place_;
  std::set<Want*, Sooner> queued_;
  std::set<std::pair<Instant, Place>> asleep_;
  std::map<TransferId, std::size_t> loads_;
  std::set<std::pair<JobId, Place>> by_job_;
  std::uint64_t sequence_ = 0;
  std::uint64_t bytes_ = 0;
};

}  // namespace worldhold::assets
