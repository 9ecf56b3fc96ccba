#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "worldhold/base/bytes.hpp"

namespace worldhold::net {

/// Many GETs at once, streamed, over connections that are kept open; HTTP/2 where the server has it. Follows
/// redirects, and has no time limits of its own. One thread at a time, but for `wake`.
class Transfers {
 public:
  using Id = std::uint32_t;

  struct Head {
    int status = 0;
    /// Where Content-Range says that the body starts.
    std::optional<std::uint64_t> offset;
    std::chrono::seconds retry_after{};
  };

  /// It may start and abort transfers.
  class Listener {
   public:
    virtual ~Listener() = default;
    virtual void head(Id id, const Head& head) = 0;
    virtual void body(Id id, Bytes bytes) = 0;
    /// `failure` is empty when the response was whole. After a failure there may have been no head.
    virtual void end(Id id, const std::string& failure) = 0;
  };

  Transfers();
  ~Transfers();

  /// `size` 0 asks for the whole file, and asks caches on the way to revalidate it.
  void start(Id id, const std::string& url, std::uint64_t offset, std::uint64_t size);
  /// Nothing more is heard of it. An unknown id is ignored.
  void abort(Id id);

  /// Waits until something has happened, at most for `timeout`, and reports it.
  void poll(std::chrono::milliseconds timeout, Listener& listener);
  /// Ends the current or next wait. Any thread may call it.
  void wake();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace worldhold::net
