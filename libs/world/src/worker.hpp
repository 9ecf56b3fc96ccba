#pragma once

#include <pthread.h>

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace worldhold::world {

/// A thread that takes a step whenever it is woken, and otherwise after each `pause`. It ends with this object.
class Worker {
 public:
  Worker(const char* name, std::chrono::milliseconds pause, std::function<void()> step)
      : thread_([this, name, pause, step = std::move(step)] {
          pthread_setname_np(pthread_self(), name);
          while (rest(pause)) step();
        }) {}
  ~Worker() {
    signal(stopping_);
    thread_.join();
  }

  void wake() { signal(woken_); }

 private:
  void signal(bool& flag) {
    {
      const std::lock_guard lock(mutex_);
      flag = true;
    }
    changed_.notify_one();
  }
  bool rest(std::chrono::milliseconds pause) {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, pause, [this] { return woken_ || stopping_; });
    woken_ = false;
    return !stopping_;
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  bool woken_ = false, stopping_ = false;
  std::thread thread_;
};

}  // namespace worldhold::world
