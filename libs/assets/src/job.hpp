#pragma once

#include <deque>
#include <memory>
#include <unordered_map>

#include "walk.hpp"
#include "wants.hpp"

namespace worldhold::assets {

/// One request at work: it takes the assets that its walk finds through the cache and the network to its receiver.
class Job {
 public:
  enum class State { runnable, waiting_for_network, waiting_for_cache, finished };

  struct Spec {
    Request request;
    std::shared_ptr<Receiver> receiver;
    /// All that it touches is pinned for this group, if there is one.
    std::string pin_group;
    /// Read what the cache has, to be sure of it.
    bool recheck = false;
    /// End as soon as the cache would have to evict.
    bool while_there_is_room = false;
  };

  Job(JobId id, Spec spec, BlobStore& store, Wants& wants)
      : id_(id), spec_(std::move(spec)), store_(store), wants_(wants) {}
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  ~Job() { wants_.change_claims(id_, std::nullopt); }

  /// Does a bounded amount of work. When it has finished, the receiver has been told.
  State advance(const std::shared_ptr<Manifest>& newest);
  void arrived(const Claim& claim, const Blob& blob, Bytes plain, const Result<void>& cached);
  void lost(const Claim& claim, const Blob& blob, const Error& error);

  /// At its next turn, on the newest version.
  void start_again() { outdated_ = true; }
  void reprioritise(Priority priority);
  Priority priority() const { return spec_.request.priority; }
  Progress progress() const;
  Receiver& receiver() { return *spec_.receiver; }

 private:
  /// An asset that has begun.
  struct Active {
    Entry entry;
    /// The blobs of a large one, once its list is here.
    std::vector<Blob> pieces;
    std::size_t next_piece = 0;
    std::uint64_t next_offset = 0;
    std::uint64_t bytes_missing = 0;
  };
  /// All that belongs to one version.
  struct Run {
    Walk walk;
    std::unordered_map<std::uint32_t, Active> active;
    /// Active assets with blobs that have not been looked for.
    std::deque<std::uint32_t> unsought;
    Progress progress;
    std::optional<Error> first_failure;
    std::uint32_t last_number = 0;
    std::size_t claims = 0;
  };

  void begin_run(std::shared_ptr<Manifest> manifest);
  State work();
  State finish();
  void take(Walk::Stride& stride);
  void begin(Entry entry);
  /// Looks for the next blob of the first unsought asset. False: the cache will answer later.
  bool seek(std::size_t& effort);
  void want(const Blob& blob, Cache::Kind kind, std::uint32_t number, std::uint64_t offset);
  void take_list(std::uint32_t number, Bytes list);
  void take_piece(std::uint32_t number, std::uint64_t offset, std::uint32_t size, Bytes plain);
  void end(std::uint32_t number, const Result<void>& outcome);
  void report(const Asset& asset, const Error& cause);
  void pin(const Hash& hash);

  JobId id_;
  Spec spec_;
  BlobStore& store_;
  Wants& wants_;
  std::unique_ptr<Run> run_;
  Buffer plain_;
  bool outdated_ = false;
  /// Set while it looks through the cache for an earlier version of an asset that the network did not bring.
  std::optional<Error> offline_;
};

}  // namespace worldhold::assets
