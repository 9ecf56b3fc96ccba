#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>

namespace worldhold::store {

/// A thread that runs a job when it is woken, once a second, and again for as long as the job returns true.
class Worker {
 public:
  /// The job is told whether it runs because a second has passed.
  explicit Worker(std::function<bool(bool)> job) : job_(std::move(job)), thread_([this] { run(); }) {}
  ~Worker() {
    raise(stopping_);
    thread_.join();
  }

  void wake() { raise(woken_); }

 private:
  using Clock = std::chrono::steady_clock;

  void raise(bool& flag) {
    const std::lock_guard lock(mutex_);
    flag = true;
    raised_.notify_one();
  }

  void run() {
    auto next_tick = Clock::now() + std::chrono::seconds(1);
    for (bool again = false;;) {
      std::unique_lock lock(mutex_);
      if (!again) raised_.wait_until(lock, next_tick, [&] { return woken_ || stopping_; });
      if (stopping_) return;
      woken_ = false;
      lock.unlock();
      const bool tick = Clock::now() >= next_tick;
      if (tick) next_tick = Clock::now() + std::chrono::seconds(1);
      again = job_(tick);
    }
  }

  const std::function<bool(bool)> job_;
  std::mutex mutex_;
  std::condition_variable raised_;
  bool woken_ = false, stopping_ = false;
  std::thread thread_;
};

}  // namespace worldhold::store
