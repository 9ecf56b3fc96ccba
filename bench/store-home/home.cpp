// A home server's load: 12 threads wake ten times a second, and between them read and overwrite 17 MB a second.
#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <fstream>
#include <map>
#include <thread>

#include "workload.hpp"
#include "worldhold/store/store.hpp"

namespace worldhold::bench {
namespace {

using Path = std::filesystem::path;

constexpr int thread_count = 12;
/// 5,242,880 reads and as many writes in ten minutes.
constexpr int chunks_a_wake = 73;

class StoreTarget {
 public:
  StoreTarget(const Path& folder, const Workload& /*workload*/) : store_(must(store::Store::open(folder))) {}

  void read(ChunkPos pos, Buffer& value) const {
    if (!must(store_.get(pos, value))) value.clear();
  }
  void write(std::span<const store::Write> writes) {
    for (const store::Write& one : writes) must(store_.commit({&one, 1}, {.durable = false}));
  }
  void sync() { must(store_.sync()); }

 private:
  store::Store store_;
};

/// The same reads, writes and syncs and nothing else: one file that only grows, and each chunk's place in memory.
/// A thread's writes of one wake go out in one call.
class BareTarget {
 public:
  BareTarget(const Path& folder, const Workload& workload)
      : workload_(workload), places_file_(folder / "places"), places_(workload.count()) {
    std::filesystem::create_directories(folder);
    descriptor_ = ::open((folder / "log").c_str(), O_RDWR | O_CREAT, 0666);
    ::posix_fadvise(descriptor_, 0, 0, POSIX_FADV_RANDOM);
    end_ = ::lseek(descriptor_, 0, SEEK_END);
    std::ifstream(places_file_).read(reinterpret_cast<char*>(places_.data()), places_bytes());
  }
  BareTarget(const BareTarget&) = delete;
  ~BareTarget() {
    std::ofstream(places_file_).write(reinterpret_cast<const char*>(places_.data()), places_bytes());
    ::close(descriptor_);
  }

  void read(ChunkPos pos, Buffer& value) {
    const std::uint64_t place = std::atomic_ref(places_[workload_.index_of(pos)]);
    value.resize(place % (1 << size_bits));
    check(::pread(descriptor_, value.data(), value.size(), static_cast<off_t>(place >> size_bits)) ==
          std::ssize(value));
  }
  void write(std::span<const store::Write> writes) {
    thread_local Buffer joined;
    joined.clear();
    for (const auto& [pos, value] : writes) joined.insert(joined.end(), value->begin(), value->end());
    std::uint64_t offset = end_.fetch_add(joined.size());
    check(::pwrite(descriptor_, joined.data(), joined.size(), static_cast<off_t>(offset)) == std::ssize(joined));
    for (const auto& [pos, value] : writes) {
      std::atomic_ref(places_[workload_.index_of(pos)]).store(offset << size_bits | value->size());
      offset += value->size();
    }
  }
  void sync() const { check(::fdatasync(descriptor_) == 0); }

 private:
  static constexpr int size_bits = 20;
  static void check(bool done) {
    if (!done) throw std::system_error(errno, std::generic_category(), "the bare loop's file");
  }
  std::streamsize places_bytes() const { return std::ssize(places_) * 8; }

  const Workload& workload_;
  const Path places_file_;
  std::vector<std::uint64_t> places_;
  int descriptor_;
  std::atomic<std::uint64_t> end_;
};

template <class Target>
void fill(Target& target, const Workload& workload) {
  Random random(0);
  std::vector<store::Write> writes;
  workload.for_each_in_key_order([&](ChunkPos pos) {
    writes.push_back({pos, workload.any_value(pos, random)});
    if (writes.size() < 128) return;
    target.write(writes);
    writes.clear();
  });
  target.sync();
}

/// A sample of one thread's reads, in microseconds. A cold one is one that went to the device.
struct ReadTimes {
  std::vector<float> warm, cold;
};

long blocks_read_by_this_thread() {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  return usage.ru_inblock;
}

template <class Target>
void play(Target& target, const Workload& workload, Random random, Clock::time_point start, int wakes,
          ReadTimes& times) {
  Buffer value;
  std::vector<store::Write> writes(chunks_a_wake);
  for (int wake = 0; wake < wakes; ++wake) {
    std::this_thread::sleep_until(start + wake * sync_period);
    const auto timed = static_cast<int>(random.below(4 * chunks_a_wake));
    for (int at = 0; at < chunks_a_wake; ++at) {
      const ChunkPos pos = workload.any_pos(random);
      if (at == timed) {
        const long blocks = blocks_read_by_this_thread();
        const auto before = Clock::now();
        target.read(pos, value);
        const auto microseconds = static_cast<float>(seconds_since(before) * 1e6);
        (blocks_read_by_this_thread() > blocks ? times.cold : times.warm).push_back(microseconds);
      } else {
        target.read(pos, value);
      }
      workload.verify(pos, value);
    }
    for (store::Write& write : writes) {
      write.pos = workload.any_pos(random);
      write.value = workload.any_value(write.pos, random);
    }
    target.write(writes);
  }
}

void raise_peaks(std::map<std::string, double>& megabytes) {
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    const std::size_t colon = line.find(':');
    if (const auto peak = megabytes.find(line.substr(0, colon)); peak != megabytes.end()) {
      peak->second = std::max(peak->second, std::stod(line.substr(colon + 1)) * 1024 / 1e6);
    }
  }
}

template <class Target>
void serve(Target& target, const Workload& workload, int seconds) {
  const int wakes = seconds * 10;
  std::array<ReadTimes, thread_count> times;
  std::map<std::string, double> peaks = {{"RssAnon", 0}, {"RssFile", 0}, {"VmPTE", 0}};
  const double cpu_before = cpu_seconds();
  const auto start = Clock::now();
  {
    std::vector<std::jthread> threads;
    threads.reserve(thread_count);
    for (int thread = 0; thread < thread_count; ++thread) {
      threads.emplace_back([&, thread] {
        play(target, workload, Random(thread + 1), start + sync_period * thread / thread_count, wakes, times[thread]);
      });
    }
    for (int wake = 1; wake <= wakes; ++wake) {
      std::this_thread::sleep_until(start + wake * sync_period);
      raise_peaks(peaks);
      target.sync();
    }
  }
  target.sync();
  report("cpu_percent", (cpu_seconds() - cpu_before) / seconds * 100);
  report("seconds", seconds_since(start));
  for (const auto& [name, megabytes] : peaks) report(name.c_str(), megabytes);
  ReadTimes all;
  for (const ReadTimes& some : times) {
    all.warm.insert(all.warm.end(), some.warm.begin(), some.warm.end());
    all.cold.insert(all.cold.end(), some.cold.begin(), some.cold.end());
  }
  report("warm_us", quantile(all.warm, 0.5));
  report("cold_us", quantile(all.cold, 0.5));
  report("cold_percent",
         100.0 * static_cast<double>(all.cold.size()) / static_cast<double>(all.cold.size() + all.warm.size()));
}

template <class Target>
void run(const Path& folder, int tenths, int seconds) {
  const Workload workload({16 * tenths, 64, 512}, 1);
  Target target(folder, workload);
  if (seconds == 0) return fill(target, workload);
  serve(target, workload, seconds);
}

}  // namespace
}  // namespace worldhold::bench

int main(int count, char** arguments) try {
  using namespace worldhold::bench;
  if (count != 5) throw std::runtime_error("usage: store_home_bench store|bare FOLDER GIGABYTES SECONDS (0 to fill)");
  const auto chosen = std::string_view(arguments[1]) == "bare" ? run<BareTarget> : run<StoreTarget>;
  chosen(arguments[2], std::stoi(arguments[3]), std::stoi(arguments[4]));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
