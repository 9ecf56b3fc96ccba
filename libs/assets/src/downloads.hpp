#pragma once

#include <map>

#include "blob_store.hpp"
#include "wants.hpp"

namespace worldhold::assets {

/// Turns wanted blobs into Range requests, one range each, and sees them through failures.
class Downloads {
 public:
  /// Told once for each claim. It may not change the wants.
  class Listener {
   public:
    virtual ~Listener() = default;
    virtual void arrived(const Claim& claim, const Blob& blob, Bytes plain, const Result<void>& cached) = 0;
    virtual void lost(const Claim& claim, const Blob& blob, const Error& error) = 0;
  };

  Downloads(Link& link, BlobStore& store, Wants& wants, Listener& listener)
      : link_(link), store_(store), wants_(wants), listener_(listener) {}

  void handle_reply(TransferId id, const Reply& reply, Instant now);
  void handle_data(TransferId id, Bytes bytes, Instant now);
  void handle_end(TransferId id, const std::string& failure, Instant now);
  std::optional<Instant> pump(Instant now);

  /// 0: no cap.
  void set_idle_rate(std::uint64_t bytes_per_second) { idle_rate_ = bytes_per_second; }
  /// Whether a pack has been missed since the last call, which hints that the version is out of date.
  bool take_missed_pack() { return std::exchange(missed_pack_, false); }

 private:
  struct Transfer {
    std::uint64_t pack = 0;
    /// What was asked for.
    std::uint64_t first = 0;
    std::uint64_t end = 0;
    /// The offset of the next byte to come.
    std::uint64_t position = 0;
    /// None of its wants starts before this.
    std::uint64_t cursor = 0;
    Urgency urgency = Urgency::soon;
    Instant started;
    StallWatch stall;
    /// The value of `strikes_` at its start, so that transfers which fail together count as one.
    int round = 0;
    /// It was as long as transfers may be.
    bool full = false;
    bool replied = false;
    /// The server sends the whole pack, whatever was asked.
    bool whole = false;
    std::uint64_t useful_bytes = 0;
  };
  using Transfers = std::map<TransferId, Transfer>;

  // In downloads_plan.cpp.
  bool may_start(Urgency urgency) const;
  bool join_whole_transfer(Want& want);
  void start(Want& seed, Instant now);
  void adapt_span(const Transfer& transfer, Instant now);

  std::vector<Want*> load_of(Transfers::iterator transfer);
  void complete(Want& want, Bytes stored, Instant now);
  void give_up(Transfers::iterator transfer, const Setback& setback, Instant now);
  /// False: that was its last attempt, and it is gone.
  bool blame(Want& want, const Error& error, Instant wakes);
  void lose(Want& want, const Error& error);
  /// Those from `first` up to `end` that are in no transfer.
  void lose_waiting(Place first, Place end, const Error& error);

  Link& link_;
  BlobStore& store_;
  Wants& wants_;
  Listener& listener_;
  Transfers transfers_;
  Buffer plain_;

  /// The most that a request asks for. It follows the speed of the link, so that new priorities soon take effect.
  std::uint64_t span_ = 512 << 10;
  bool ranges_ignored_ = false;
  bool missed_pack_ = false;
  std::uint64_t idle_rate_ = 0;
  Instant idle_resumes_;

  /// Rounds of transfers in a row that brought nothing. Too many fail all that waits, not a window at a time.
  int strikes_ = 0;
  Instant last_strike_;
  Instant resumes_;
  Error pause_reason_;
};

}  // namespace worldhold::assets
