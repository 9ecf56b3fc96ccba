#pragma once

#include <fmt/core.h>

#include <chrono>
#include <ctime>
#include <string>

// What the benchmarks in C++ share. They print a row a line, and their scripts make a list of those.
namespace worldhold::bench {

enum class Better { more, less };

inline void row(std::string_view name, std::string_view unit, double ours) {
  fmt::print(R"({{"case":"{}","unit":"{}","ours":{:.6g},"peer":null,"peer_name":null,"ratio":null}})"
             "\n",
             name, unit, ours);
}

inline void row(std::string_view name, std::string_view unit, double ours, double peer, std::string_view peer_name,
                Better better) {
  fmt::print(R"({{"case":"{}","unit":"{}","ours":{:.6g},"peer":{:.6g},"peer_name":"{}","ratio":{:.6g}}})"
             "\n",
             name, unit, ours, peer, peer_name, better == Better::more ? ours / peer : peer / ours);
}

class Stopwatch {
 public:
  explicit Stopwatch(clockid_t clock = CLOCK_MONOTONIC) : clock_(clock), start_(now()) {}
  double seconds() const { return now() - start_; }

 private:
  double now() const {
    timespec time{};
    clock_gettime(clock_, &time);
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
  }

  clockid_t clock_;
  double start_;
};

}  // namespace worldhold::bench
