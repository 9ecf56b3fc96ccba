#include "cases.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <atomic>
#include <numeric>
#include <thread>

namespace worldhold::bench {
namespace {

constexpr ChunkPos large_sides{128, 32, 128};

/// One thread's share of a run.
struct alignas(64) Client {
  Database& database;
  const Workload& workload;
  Random random;
  std::uint64_t operations = 0, bytes = 0;
  std::vector<float> latencies_us;
  Buffer value;

  void read() {
    const ChunkPos pos = workload.any_pos(random);
    database.get(pos, value);
    workload.verify(pos, value);
    ++operations;
    bytes += value.size();
  }
  void write(ChunkPos pos) {
    const Bytes fresh = workload.any_value(pos, random);
    database.put(pos, fresh);
    ++operations;
    bytes += fresh.size();
  }
  void write() { write(workload.any_pos(random)); }
  void mix() {
    read();
    write();
  }
};

struct Outcome {
  double thousands_a_second = 0, cpu_seconds_a_gb = 0;
  std::vector<float> latencies_us;
};

/// Repeats `step` on each thread until it returns false or the time is up, with a sync every 100 ms. The last sync
/// counts towards the time.
template <class Step>
Outcome run(Database& database, const Workload& workload, int threads, double seconds, Step step) {
  static std::uint64_t seed = 0;
  std::vector<Client> clients;
  clients.reserve(threads);
  for (int thread = 0; thread < threads; ++thread) clients.push_back({database, workload, Random(++seed)});
  std::atomic<bool> stop = false;
  std::atomic<int> running = threads;
  const double cpu_before = cpu_seconds();
  const auto start = Clock::now();
  {
    std::vector<std::jthread> pool;
    pool.reserve(threads + 1);
    for (Client& client : clients) {
      pool.emplace_back([&] {
        while (!stop.load(std::memory_order_relaxed) && step(client)) {
        }
        --running;
      });
    }
    pool.emplace_back([&] {
      for (auto due = start + sync_period; !stop; due = std::max(due + sync_period, Clock::now())) {
        std::this_thread::sleep_until(due);
        database.sync();
      }
    });
    while (running > 0 && seconds_since(start) < seconds) std::this_thread::sleep_for(std::chrono::milliseconds(20));
    stop = true;
    pool.erase(pool.begin(), pool.end() - 1);
    database.sync();
    Outcome outcome;
    const double elapsed = seconds_since(start), cpu = cpu_seconds() - cpu_before;
    double bytes = 0;
    for (const Client& client : clients) {
      outcome.thousands_a_second += static_cast<double>(client.operations) / elapsed / 1e3;
      bytes += static_cast<double>(client.bytes);
      outcome.latencies_us.insert(outcome.latencies_us.end(), client.latencies_us.begin(), client.latencies_us.end());
    }
    outcome.cpu_seconds_a_gb = cpu / bytes * 1e9;
    return outcome;
  }
}

Outcome run_mix(Database& database, const Workload& workload, int threads) {
  return run(database, workload, threads, 4, [](Client& client) {
    client.mix();
    return true;
  });
}

/// Returns the bytes of the values.
double fill(Database& database, const Workload& workload) {
  Client client{database, workload, Random(0)};
  workload.for_each_in_key_order([&](ChunkPos pos) { client.write(pos); });
  database.sync();
  return static_cast<double>(client.bytes);
}

/// Overwrites the data twice, so that cleaning is under way. A peer that takes longer starts its cases less worn.
void wear(Database& database, const Workload& workload, double seconds) {
  run(database, workload, 2, seconds, [&](Client& client) {
    client.write();
    return client.operations < workload.count();
  });
}

/// A write's time counts from when it was due, so a stall also counts against the writes that queue behind it.
double write_p999_us(Database& database, const Workload& workload) {
  constexpr int threads = 12, writes_a_second = 20'000;
  constexpr std::chrono::nanoseconds gap(std::int64_t{1'000'000'000} * threads / writes_a_second);
  const Outcome outcome = run(database, workload, threads, 4, [&](Client& client) {
    thread_local Clock::time_point due;
    if (client.operations == 0) {
      prctl(PR_SET_TIMERSLACK, 1);
      due = Clock::now() + gap * client.random.below(1000) / 1000;
    }
    std::this_thread::sleep_until(due += gap);
    client.write();
    client.latencies_us.push_back(static_cast<float>(seconds_since(due) * 1e6));
    client.read();
    return true;
  });
  return quantile(outcome.latencies_us, 0.999);
}

double folder_bytes(const Path& folder) {
  double bytes = 0;
  std::error_code vanished;
  for (const auto& file : std::filesystem::directory_iterator(folder)) {
    if (const auto size = file.file_size(vanished); !vanished) bytes += static_cast<double>(size);
  }
  return bytes;
}

void evict(const Path& folder) {
  for (const auto& file : std::filesystem::directory_iterator(folder)) {
    const int descriptor = ::open(file.path().c_str(), O_RDONLY);
    ::fdatasync(descriptor);
    ::posix_fadvise(descriptor, 0, 0, POSIX_FADV_DONTNEED);
    ::close(descriptor);
  }
}

BoxQuery query_for(const ChunkBox& box) {
  std::vector<store::Key> keys;
  box.for_each([&](ChunkPos pos) { keys.push_back(store::key_of(pos)); });
  std::ranges::sort(keys);
  BoxQuery query{box};
  for (const store::Key key : keys) {
    if (query.runs.empty() || query.runs.back().last + 1 != key) query.runs.push_back({key, key});
    query.runs.back().last = key;
  }
  return query;
}

}  // namespace

void measure_large(Opener open, const Path& folder) {
  const Workload workload(large_sides, 1);
  const auto database = open(folder);
  const double value_bytes = fill(*database, workload);
  const auto read = [](Client& client) {
    client.read();
    return true;
  };
  wear(*database, workload, 5);
  report("mix-2", run_mix(*database, workload, 2).thousands_a_second);
  const Outcome crowded = run_mix(*database, workload, 12);
  report("mix-12", crowded.thousands_a_second);
  report("mix-cpu", crowded.cpu_seconds_a_gb);
  report("mix-disk", folder_bytes(folder) / value_bytes);
  // The first pass lets background work end and caches fill.
  run(*database, workload, 2, 1.5, read);
  report("point-read", run(*database, workload, 2, 1.5, read).thousands_a_second);
  report("write-p999", write_p999_us(*database, workload));
}

void measure_small(Opener open, const Path& folder) {
  const Workload workload(large_sides, 10);
  const auto database = open(folder);
  fill(*database, workload);
  wear(*database, workload, 2);
  report("mix-small", run_mix(*database, workload, 2).thousands_a_second);
}

void measure_box(Opener open, const Path& folder) {
  const Workload workload({64, 16, 48}, 1);
  auto database = open(folder);
  fill(*database, workload);
  std::vector<ChunkPos> order;
  workload.box().for_each([&](ChunkPos pos) { order.push_back(pos); });
  Client client{*database, workload, Random(1)};
  for (int round = 0; round < 3; ++round) {
    for (std::uint32_t left = order.size(); left > 0; --left) {
      std::swap(order[left - 1], order[client.random.below(left)]);
      client.write(order[left - 1]);
    }
    database->sync();
  }
  database->clean();

  const ChunkPos extent{15, 7, 15};
  std::vector<float> milliseconds;
  for (Random random(2); milliseconds.size() < 21;) {
    const ChunkPos corner = workload.any_pos(random);
    if (!workload.box().contains(corner + extent)) continue;
    const BoxQuery query = query_for({corner, corner + extent});
    database.reset();
    evict(folder);
    database = open(folder);
    Buffer copy;
    int chunks = 0;
    const auto start = Clock::now();
    database->scan(query, [&](ChunkPos pos, Bytes value) {
      copy.assign(value.begin(), value.end());
      workload.verify(pos, copy);
      ++chunks;
    });
    milliseconds.push_back(static_cast<float>(seconds_since(start) * 1e3));
    if (chunks != 16 * 8 * 16) throw std::runtime_error("a box came back incomplete");
  }
  report("box-cold", quantile(milliseconds, 0.5));
}

}  // namespace worldhold::bench
