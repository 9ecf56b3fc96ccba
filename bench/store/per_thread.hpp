#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

namespace worldhold::bench {

/// A handle for each thread that asks, all closed together with their database.
template <class Handle>
class PerThread {
 public:
  template <class Make>
  Handle& mine(Make&& make) {
    thread_local std::pair<std::uint64_t, Handle*> cached;
    if (cached.first != id_) {
      const std::lock_guard lock(mutex_);
      cached = {id_, handles_.emplace_back(make()).get()};
    }
    return *cached.second;
  }
  void close_all() {
    handles_.clear();
    id_ = next_id();
  }

 private:
  static std::uint64_t next_id() {
    static std::atomic<std::uint64_t> last = 0;
    return ++last;
  }

  std::uint64_t id_ = next_id();
  std::mutex mutex_;
  std::vector<std::shared_ptr<Handle>> handles_;
};

}  // namespace worldhold::bench
