#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <thread>

#include "worldhold/assets/fetcher.hpp"

namespace worldhold::packs {

class Pump;
struct Ticket;

/// One request. Copies are the same request, any thread may use them, and they may outlive the fetcher. Dropping
/// them does not cancel it.
class Handle {
 public:
  explicit Handle(std::shared_ptr<Ticket> ticket) : ticket_(std::move(ticket)) {}

  /// Nothing while it is at work. A request that was cancelled, or whose fetcher closed, ends in Errc::conflict.
  std::optional<Result<void>> outcome() const;
  /// Whether it has ended.
  bool wait_for(std::chrono::milliseconds timeout) const;
  /// Refused inside a callback, where it would wait for itself.
  [[nodiscard]] Result<void> wait() const;
  /// Of a `request`: the asset once it has arrived, and until then the placeholder. Both last as long as a handle does.
  Bytes bytes() const;
  assets::Progress progress() const;

  void set_priority(assets::Priority priority) const;
  void cancel() const;

 private:
  std::shared_ptr<Ticket> ticket_;
};

/// Runs exactly once, on the fetcher's thread, however the request ends. It may make requests, but not wait for them
/// or destroy the fetcher.
using OnDone = std::function<void(const Handle&)>;

struct AssetRequest {
  assets::Priority priority;
  OnDone on_done;
  std::shared_ptr<const Buffer> placeholder;
};

struct FetcherOptions {
  /// Its source is the http or https URL of a published folder, or the folder's path.
  assets::FetchOptions fetch;
  /// Empty: nothing is kept.
  std::filesystem::path cache;
  std::uint64_t cache_bytes_max = std::uint64_t{16} << 30;
  /// Hears of the version in use and of each later one, on the fetcher's thread.
  std::function<void(assets::Version)> on_version;
};

/// Streams assets on a thread of its own. Any thread may call it. assets::Fetcher tells what the requests mean.
class Fetcher {
 public:
  /// Needs no network.
  [[nodiscard]] static Result<std::unique_ptr<Fetcher>> open(FetcherOptions options);
  explicit Fetcher(std::shared_ptr<Pump> pump);
  ~Fetcher() { close(); }
  /// Fails what is at work, and runs the last callbacks. Nothing may be asked of it afterwards.
  void close();

  /// Blocks, and overtakes all that is queued.
  [[nodiscard]] Result<Buffer> load(const std::string& name);
  Handle request(const std::string& name, AssetRequest request = {});
  /// The receiver, if there is one, runs on the fetcher's thread.
  Handle start(assets::Request request, std::shared_ptr<assets::Receiver> receiver = {}, OnDone on_done = {});

  Handle enter_zone(const std::string& zone, OnDone on_done = {});
  Handle pin(const std::string& zone, OnDone on_done = {});
  void unpin(const std::string& zone);
  void download_rest(std::uint64_t bytes_per_second);

  /// Ends when the look for a new version has, with its problem if it had one.
  Handle refresh(assets::Version least = 0, OnDone on_done = {});
  /// The same for the look that opening began, or for the latest since, without beginning another.
  Handle settle();
  assets::FetchStatus status() const;

 private:
  std::shared_ptr<Pump> pump_;
  std::thread thread_;
};

}  // namespace worldhold::packs
