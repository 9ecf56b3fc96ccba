#pragma once

#include <mutex>

#include "worldhold/model/lists.hpp"

namespace worldhold {

/// A list that passes between threads. Once warm, neither side allocates.
template <class T>
class Mailbox {
 public:
  /// Leaves `entries` empty, and says whether there were any.
  bool post(std::vector<T>& entries) {
    if (entries.empty()) return false;
    const std::lock_guard lock(mutex_);
    move_to_end(entries_, entries);
    return true;
  }
  void post_one(T entry) {
    const std::lock_guard lock(mutex_);
    entries_.push_back(std::move(entry));
  }
  void collect(std::vector<T>& into) {
    const std::lock_guard lock(mutex_);
    move_to_end(into, entries_);
  }

 private:
  std::mutex mutex_;
  std::vector<T> entries_;
};

}  // namespace worldhold
