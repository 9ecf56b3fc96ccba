#include <fmt/format.h>
#include <algorithm>

#include "json.hpp"
#include "worldhold/world/admin.hpp"

namespace worldhold {
namespace {

struct ErrorKind {
  Errc code;
  std::string_view name;
  int status;
};

constexpr ErrorKind error_kinds[] = {
    {Errc::io, "io", 500},
    {Errc::invalid_argument, "invalid_argument", 400},
    {Errc::not_found, "not_found", 404},
    {Errc::denied, "denied", 403},
    {Errc::conflict, "conflict", 409},
    {Errc::corrupt, "corrupt", 500},
    {Errc::too_new, "too_new", 500},
    {Errc::too_large, "too_large", 413},
    {Errc::disk_full, "disk_full", 507},
    {Errc::unavailable, "unavailable", 503},
};

template <class Matches>
const ErrorKind& error_kind(const Matches& matches) {
  const auto* found = std::find_if(std::begin(error_kinds), std::end(error_kinds), matches);
  return found == std::end(error_kinds) ? error_kinds[0] : *found;
}

}  // namespace

AdminResponse error_response(const Error& error) {
  const ErrorKind& kind = error_kind([&](const ErrorKind& each) { return each.code == error.code; });
  AdminResponse response = world::json_reply({{"error", error.message}, {"code", kind.name}});
  response.status = kind.status;
  return response;
}

Result<std::string> body_of(AdminResponse response) {
  if (response.status == 200) return std::move(response.body);
  const auto body = world::Json::parse(response.body, nullptr, false);
  if (!body.is_object() || !body.contains("error") || !body["error"].is_string()) {
    return fail(Errc::io, fmt::format("the server answered {}: {:.200}", response.status, response.body));
  }
  const auto named = [&](const ErrorKind& each) { return body.contains("code") && body["code"] == each.name; };
  return fail(error_kind(named).code, body["error"].get<std::string>());
}

}  // namespace worldhold
