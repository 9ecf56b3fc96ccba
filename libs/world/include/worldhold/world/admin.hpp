#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "worldhold/base/error.hpp"

// The admin API as plain values, so that a command says the same whether it has opened the world or calls its server.
namespace worldhold {

inline constexpr std::size_t admin_body_bytes_max = std::size_t{64} << 20;

/// What a token allows.
enum class TokenScope : std::uint8_t {
  read,   // Changes nothing.
  items,  // Reads and moves items, as a web shop does.
  all,
};

struct Caller {
  std::string name = "command";  // For the log.
  TokenScope scope = TokenScope::all;
};

struct AdminRequest {
  std::string method;                        // "GET", "POST" or "DELETE"
  std::string path;                          // "/admin/..."
  std::map<std::string, std::string> query;  // Already decoded.
  std::string body;
  Caller caller;
};

struct AdminResponse {
  int status = 200;
  std::string content_type = "application/json";
  std::string body;
};

/// Whether there is such a route, the caller may use it, and it takes those parameters.
[[nodiscard]] Result<void> check_admin_request(const AdminRequest& request);
/// Whether it changes nothing.
bool is_safe_to_repeat(const AdminRequest& request);
/// {"error": message, "code": name}, with the status that fits.
AdminResponse error_response(const Error& error);
/// The body of a good response, or the error that `error_response` was given.
[[nodiscard]] Result<std::string> body_of(AdminResponse response);

/// A way to a world's admin API. Any thread may call it; calls block.
class AdminLink {
 public:
  virtual ~AdminLink() = default;
  /// The response's body, or the error that it reports.
  [[nodiscard]] virtual Result<std::string> call(const AdminRequest& request) = 0;
};

struct AdminAddress {
  std::string url;  // As in "http://127.0.0.1:7770". It may name a key to pin.
  std::string token;
};

/// While this lives, the world's folder tells its owner, and nobody else, how to reach the server's admin API.
class AdminAccess {
 public:
  /// Makes a fresh token. Call it once the server answers at `url`, and destroy the result before it stops answering.
  [[nodiscard]] static Result<std::unique_ptr<AdminAccess>> publish(const std::filesystem::path& folder,
                                                                    std::string_view url);
  /// nullopt when no living server has published one.
  [[nodiscard]] static Result<std::optional<AdminAddress>> find(const std::filesystem::path& folder);

  virtual ~AdminAccess() = default;
  /// Keeps the token.
  [[nodiscard]] virtual Result<void> move_to(std::string_view url) const = 0;
  /// Whose token the value of an Authorization header carries: this one, or one from `worldhold tokens`. Its time tells
  /// nothing of them. Any thread may call it.
  virtual std::optional<Caller> identify(std::string_view authorization) const = 0;
};

}  // namespace worldhold
