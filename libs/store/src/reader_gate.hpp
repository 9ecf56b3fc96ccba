#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <thread>

namespace worldhold::store {

/// Lets readers use shared memory without a lock: whoever has replaced it waits here before freeing it.
class ReaderGate {
  struct alignas(64) Stripe {
    std::array<std::atomic<std::uint32_t>, 2> inside{};
    std::atomic<bool> passed = false;
  };

 public:
  class Pass {
   public:
    explicit Pass(const ReaderGate& gate) : Pass(gate.stripes_[stripe()], gate.phase_ % 2) {}
    Pass(const Pass&) = delete;
    ~Pass() { count_.fetch_sub(1, std::memory_order_release); }

    /// For had_readers().
    void count_as_reader() const { passed_.store(true, std::memory_order_relaxed); }

   private:
    Pass(Stripe& stripe, std::uint32_t phase) : count_(stripe.inside[phase]), passed_(stripe.passed) { ++count_; }

    std::atomic<std::uint32_t>& count_;
    std::atomic<bool>& passed_;
  };

  /// Returns once every pass that existed at the call is gone. One thread at a time.
  void wait_for_readers() {
    // Newcomers count in the other phase, so the one that is waited for only drains.
    for (int turn = 0; turn < 2; ++turn) {
      const std::uint32_t phase = phase_++ % 2;
      for (const Stripe& stripe : stripes_) {
        while (stripe.inside[phase] != 0) std::this_thread::sleep_for(std::chrono::microseconds(50));
      }
    }
  }

  /// Since the last call.
  bool had_readers() {
    bool any = false;
    for (Stripe& stripe : stripes_) any = stripe.passed.exchange(false, std::memory_order_relaxed) || any;
    return any;
  }

 private:
  static constexpr std::uint32_t stripe_count = 32;

  /// Threads take the stripes in turn, so that they seldom share a cache line.
  static std::uint32_t stripe() {
    static std::atomic<std::uint32_t> threads = 0;
    thread_local const std::uint32_t mine = threads++ % stripe_count;
    return mine;
  }

  mutable std::array<Stripe, stripe_count> stripes_;
  std::atomic<std::uint32_t> phase_ = 0;
};

}  // namespace worldhold::store
