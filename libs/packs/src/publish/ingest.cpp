#include "ingest.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "cutter.hpp"
#include "scan.hpp"

namespace worldhold::packs {
namespace {

/// A file that is written again within its clock's tick keeps its stamp, so a young file's stamp proves nothing.
constexpr std::time_t stamp_settles_seconds = 2;
/// Files that are not in the page cache keep a thread waiting, so a few cores need more threads than that.
constexpr unsigned readers_min = 8;

/// Keeps batches in their order in the packs, so that a client fetches neighbours in few ranges.
class Turns {
 public:
  /// Runs `work` after that of the batch before. One that is slow, with its large files, is passed.
  template <class Work>
  Result<void> take(std::size_t batch, const Work& work) {
    std::unique_lock lock(mutex_);
    passed_.wait_for(lock, std::chrono::milliseconds(250), [&] { return next_ >= batch; });
    Result<void> done = work();
    next_ = std::max(next_, batch + 1);
    passed_.notify_all();
    return done;
  }

 private:
  std::mutex mutex_;
  std::condition_variable passed_;
  std::size_t next_ = 0;
};

/// One thread's share of the work.
class Reader {
 public:
  Reader(const PublishOptions& options, PackSet& packs)
      : source_(options.source),
        content_(packs, PackSet::Stream::content, options.zstd_level),
        lists_(packs, PackSet::Stream::manifest, options.zstd_level) {}

  Result<void> read(assets::Entry& entry, std::uint64_t& stamp) {
    const std::size_t leaf = entry.name.rfind('/') + 1;
    if (auto entered = enter(std::string_view(entry.name).substr(0, leaf)); !entered) return entered;
    const char* const name = entry.name.c_str() + leaf;
    struct stat status {};
    if (stamp != 0 && fstatat(folder_.get(), name, &status, 0) == 0 && stamp_of(status) == stamp) return {};

    const Descriptor file(openat(folder_.get(), name, O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    if (!file || fstat(file.get(), &status) != 0) return file_error("read", source_ / entry.name);
    stamp = status.st_ctim.tv_sec + stamp_settles_seconds < started_ ? stamp_of(status) : 0;
    entry.size = static_cast<std::uint64_t>(status.st_size);
    if (entry.size > assets::asset_bytes_max) {
      return fail(Errc::too_large, fmt::format("{} is over 16 GiB: split it", (source_ / entry.name).string()));
    }
    entry.kind = entry.size > piece_bytes_max ? assets::Entry::Kind::pieces : assets::Entry::Kind::whole;
    if (entry.kind == assets::Entry::Kind::pieces) return read_pieces(file.get(), entry);
    return fill(file.get(), entry, 0, 0).and_then([&](Bytes bytes) { return content_.add(bytes, entry.blob); });
  }

  /// Completes the entries that have been read.
  Result<void> flush() {
    if (auto flushed = content_.flush(); !flushed) return flushed;
    for (const auto& [entry, pieces] : cut_) {
      auto added = lists_.add(assets::encode_pieces({pieces.begin(), pieces.end()}), entry->blob);
      if (!added) return added;
    }
    cut_.clear();
    return lists_.flush();
  }

 private:
  /// Opening by a folder's descriptor spares the kernel the walk down the path.
  Result<void> enter(std::string_view prefix) {
    if (folder_ && prefix == prefix_) return {};
    prefix_ = prefix;
    return open_file(source_ / prefix, O_PATH | O_DIRECTORY).map([&](Descriptor&& open) { folder_ = std::move(open); });
  }

  /// The buffer's first `kept` bytes are the file's from `offset`; reads on behind them.
  Result<Bytes> fill(int file, const assets::Entry& entry, std::uint64_t offset, std::size_t kept) {
    const MutableBytes all = MutableBytes(buffer_).first(std::min<std::uint64_t>(buffer_.size(), entry.size - offset));
    const ssize_t count = read_at(file, all.subspan(kept), offset + kept);
    if (count < 0) return file_error("read", source_ / entry.name);
    if (kept + static_cast<std::size_t>(count) == all.size()) return all;
    return fail(Errc::conflict, fmt::format("{} changed while it was read", (source_ / entry.name).string()));
  }

  Result<void> read_pieces(int file, assets::Entry& entry) {
    std::deque<assets::Blob>& pieces = cut_.emplace_back(&entry, std::deque<assets::Blob>()).second;
    Bytes rest;
    for (std::uint64_t offset = 0; offset < entry.size;) {
      if (rest.size() < piece_bytes_max && offset + rest.size() < entry.size) {
        std::copy(rest.begin(), rest.end(), buffer_.begin());
        const auto more = fill(file, entry, offset, rest.size());
        if (!more) return fail(more.error());
        rest = *more;
      }
      const std::size_t size = cut_piece(rest);
      if (auto added = content_.add(rest.first(size), pieces.emplace_back()); !added) return added;
      rest = rest.subspan(size);
      offset += size;
    }
    return {};
  }

  const fs::path& source_;
  const std::time_t started_ = std::time(nullptr);
  BlobPacker content_;
  BlobPacker lists_;
  Descriptor folder_;
  std::string prefix_;
  Buffer buffer_ = Buffer(8 * piece_bytes_max);
  /// Large files whose lists wait for the places of their pieces.
  std::deque<std::pair<assets::Entry*, std::deque<assets::Blob>>> cut_;
};

}  // namespace

Result<void> ingest(const PublishOptions& options, const std::vector<std::uint32_t>& order, Catalogue& catalogue,
                    PackSet& packs) {
  const unsigned threads =
      options.threads != 0 ? options.threads : std::max(readers_min, std::thread::hardware_concurrency());
  // Long batches keep neighbours together in the packs, and short ones share out a few large files.
  const std::size_t batch = std::clamp<std::size_t>(order.size() / (threads * 32), 1, 512);
  std::atomic<std::size_t> next = 0;
  Turns turns;

  const auto work = [&]() -> Result<void> {
    Reader reader(options, packs);
    for (std::size_t first = 0; (first = next.fetch_add(batch)) < order.size();) {
      for (const std::uint32_t index : std::span(order).subspan(first, std::min(batch, order.size() - first))) {
        if (options.stop.stop_requested()) return fail(Errc::conflict, "publishing was stopped");
        if (auto read = reader.read(catalogue.entries[index], catalogue.stamps[index]); !read) return read;
      }
      if (auto flushed = turns.take(first / batch, [&] { return reader.flush(); }); !flushed) return flushed;
    }
    return {};
  };
  std::vector<Result<void>> outcomes(threads);
  {
    std::vector<std::jthread> workers;
    workers.reserve(threads);
    for (Result<void>& outcome : outcomes) {
      workers.emplace_back([&] {
        outcome = work();
        if (!outcome) next = order.size();
      });
    }
  }
  const auto failed = std::find_if(outcomes.begin(), outcomes.end(), [](const auto& outcome) { return !outcome; });
  return failed == outcomes.end() ? Result<void>() : *failed;
}

}  // namespace worldhold::packs
