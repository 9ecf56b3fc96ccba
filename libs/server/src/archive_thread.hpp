#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

#include "worldhold/server/edge_wiring.hpp"

namespace worldhold::server {

/// Reads the chunk store for one edge, in the order asked, so that the edge's thread never waits for a disk.
class ArchiveThread {
 public:
  explicit ArchiveThread(const World& world);

  /// On the edge's thread: takes its queries, and gives it the answers that are ready.
  void exchange(edge::Edge& edge);

 private:
  void run(const std::stop_token& stop);

  const World& world_;
  std::mutex mutex_;
  std::condition_variable_any asked_;
  std::vector<edge::ArchiveQuery> queries_;   // Guarded by mutex_.
  std::vector<edge::ArchiveAnswer> answers_;  // Guarded by mutex_.
  std::vector<edge::ArchiveAnswer> taken_;
  std::jthread thread_;
};

}  // namespace worldhold::server
