#pragma once

#include <vector>

#include "crowd.hpp"
#include "page_interest.hpp"
#include "ranking.hpp"
#include "tick_acks.hpp"

namespace worldhold::edge {

/// Working memory that all of an edge's clients use in turn.
struct PageScratch {
  PageInterest interest;
  Ranking ranking;
  bool starved = false;  // The most urgent page did not fit.
  std::uint64_t pages_sent = 0;
};

/// One client's pages: what it has acked of each, and which go into its next datagram.
class Subscriptions {
 public:
  /// Takes the pages around the viewer, and starts to drop the rest.
  void rebuild(Crowd& crowd, PageScratch& scratch, const Outlook& outlook);
  /// Finds the pages that are due, for the calls of write() that follow.
  void rank(const Crowd& crowd, PageScratch& scratch);

  /// Writes those, the most urgent first, until `enough` is passed. It never passes `end`.
  std::uint8_t* write(std::uint8_t* out, const std::uint8_t* enough, const std::uint8_t* end, Crowd& crowd,
                      PageScratch& scratch, const TickAcks& acks);

  void prefetch_schedule() const;
  /// Reads the schedule, so it comes a while after that has been fetched.
  void prefetch_due(Tick tick) const;
  void clear(PageGrid& grid);

 private:
  enum class Phase : std::uint8_t { wanted, unwanted, dropping, dropped };
  struct Subscription {
    protocol::PageId page = 0;
    Tick served = 0;            // When it was last sent, or found to need nothing.
    std::uint32_t unacked = 0;  // Bit n: it was sent on tick `served - n`.
    Tick baseline = 0;          // The last tick of it that the client has acked; 0 for none.
    std::uint16_t weight = 0;
    std::uint8_t period = 0;
    Phase phase = Phase::wanted;

    void take_acks(const TickAcks& acks);
    void restart(Phase next, Tick tick);
    void serve(Tick tick, bool sent);
  };

  static std::uint8_t next_due(const Subscription& subscription, Tick tick);
  template <class Visit>
  void for_each_due(Tick tick, const Visit& visit) const;
  void drop_unwanted(PageGrid& grid, Tick tick);

  std::vector<Subscription> subscriptions_;
  /// The low byte of the tick on which each may next be sent, apart so that a scan reads little. Padded for vectors.
  std::vector<std::uint8_t> due_;
  Tick rebuilt_ = 0;
};

}  // namespace worldhold::edge
