#pragma once

#include <chrono>
#include <memory>
#include <string_view>

#include "worldhold/base/error.hpp"
#include "worldhold/base/time.hpp"
#include "worldhold/net/http.hpp"

namespace worldhold::net {

/// A blocking client, for tests and tools. One thread at a time.
class WebSocketClient {
 public:
  /// Errc::denied, with the status in its message, when the server refuses the upgrade.
  [[nodiscard]] static Result<std::unique_ptr<WebSocketClient>> connect(const Address& server, std::string_view path,
                                                                        const Fields& headers = {});
  virtual ~WebSocketClient() = default;

  [[nodiscard]] virtual Result<void> send(Bytes message) = 0;
  /// Errc::unavailable when none came in time; the connection stays good. Errc::io, with the server's reason in its
  /// message, once it is closed.
  [[nodiscard]] virtual Result<Buffer> receive(Duration timeout = std::chrono::seconds{30}) = 0;
};

}  // namespace worldhold::net
