#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "worldhold/assets/format.hpp"

// What a platform gives the fetcher. No method here may call back into the fetcher.
namespace worldhold::assets {

class Algorithms {
 public:
  virtual ~Algorithms() = default;
  virtual Hash hash(Bytes bytes) = 0;
  /// Ed25519.
  virtual bool verify(const PublicKey& key, Bytes message, const Signature& signature) = 0;
  /// False unless `frame` is zstd for exactly as many bytes as `plain` has.
  virtual bool decompress(Bytes frame, MutableBytes plain) = 0;
};

/// Turns what a pack holds for `blob` into its plain bytes. False: they do not match its hash.
[[nodiscard]] bool unpack(Algorithms& algorithms, const Blob& blob, Bytes stored, Buffer& plain);
/// Decodes a root and checks that the key which it names has signed it. Whether to trust that key is the caller's call.
[[nodiscard]] Result<Root> open_root(Algorithms& algorithms, Bytes bytes);

using TransferId = std::uint32_t;

struct Get {
  /// Relative to the published folder. It may carry a query.
  std::string path;
  std::uint64_t offset = 0;
  /// 0: the whole file, revalidated by any HTTP cache on the way.
  std::uint64_t size = 0;
};

/// The head of the response at the end of any redirects.
struct Reply {
  int status = 0;
  /// From Content-Range, where it can be read.
  std::optional<std::uint64_t> offset;
  std::chrono::seconds retry_after{};
  /// For messages, in place of the status.
  std::string reason;
};

class Http {
 public:
  virtual ~Http() = default;
  /// Reports through the fetcher's handle_reply, handle_data and handle_end.
  virtual void start(TransferId id, const Get& get) = 0;
  /// Later reports for `id` are ignored.
  virtual void abort(TransferId id) = 0;
};

enum class Presence {
  here,
  absent,
  later,  // The cache reads in the background: ask again after handle_cache_ready.
};

/// Stored bytes by the hash of their plain form. It may forget or damage any of them: each is checked when read.
class Cache {
 public:
  /// Parts of the manifest should stay longer than content, which cannot be found without them.
  enum class Kind { content, manifest };

  virtual ~Cache() = default;
  virtual bool contains(const Hash& hash) = 0;
  virtual Presence get(const Hash& hash, Kind kind, Buffer& stored) = 0;
  [[nodiscard]] virtual Result<void> put(const Hash& hash, Kind kind, Bytes stored) = 0;
  virtual void remove(const Hash& hash) = 0;
  /// How much can be added before something is evicted.
  virtual std::uint64_t room() = 0;

  /// Exempts a blob from eviction for as long as some group holds it.
  virtual void pin(const std::string& group, Version version, const Hash& hash) = 0;
  /// Lets go of what the group last pinned for a version before `version`.
  virtual void release(const std::string& group, Version version) = 0;

  /// Small records that are never evicted. Empty: there is none.
  virtual Buffer recall(const std::string& name) = 0;
  [[nodiscard]] virtual Result<void> remember(const std::string& name, Bytes value) = 0;

  /// What was added outlives the process and, if `durable`, a power cut.
  [[nodiscard]] virtual Result<void> flush(bool durable) = 0;
};

/// All three outlive the fetcher.
struct Host {
  Algorithms& algorithms;
  Http& http;
  Cache& cache;
};

}  // namespace worldhold::assets
