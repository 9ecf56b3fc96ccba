#include "door.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include <fmt/format.h>
#include "ticket.hpp"
#include "worldhold/net/address.hpp"
#include "worldhold/protocol/messages.hpp"

namespace worldhold::server {
namespace {

/// "WORLDHLD". The game protocol's version is agreed apart, where a mismatch can be explained.
constexpr std::uint64_t protocol_id = 0x574f524c44484c44;

constexpr std::int32_t idle_timeout_seconds = 30;

/// A Host header leaves the scheme's usual port out.
std::string with_port(std::string_view host, bool secure) {
  const bool has_one = host.find(':', host.starts_with('[') ? host.find(']') : 0) != std::string_view::npos;
  return std::string(host) + (has_one ? "" : secure ? ":443" : ":80");
}

/// The address in a Host header, unless it is a name. Names are never looked up, since anyone may send one.
std::optional<Address> address_in(std::string_view host, bool secure) {
  std::string whole = with_port(host, secure);
  if (whole.starts_with("localhost:")) whole.replace(0, whole.find(':'), "127.0.0.1");
  const auto address = net::parse_address(whole);
  return address ? std::optional(*address) : std::nullopt;
}

std::string_view host_of(const net::HttpRequest& request) {
  return net::find_field(request.headers, "Host").value_or("");
}

struct JoinRequest {
  std::int64_t protocol = 0;
  std::string name, secret, jwt;
  SpawnOffset spawn;
  bool websocket = false;
};

Result<JoinRequest> parse_join(const std::string& body) try {
  const auto json = nlohmann::json::parse(body);
  JoinRequest request{json.at("protocol").get<std::int64_t>()};
  if (request.protocol != protocol::version) {
    return fail(Errc::invalid_argument,
                fmt::format("this server speaks protocol {} and your client {}: upgrade the {}", protocol::version,
                            request.protocol, request.protocol < protocol::version ? "client" : "server"));
  }
  request.name = json.value("name", "");
  request.secret = json.value("secret", "");
  request.jwt = json.value("jwt", "");
  const auto spawn = json.value("spawn", std::array<double, 2>{});
  const auto metres = [](double value) {
    return static_cast<std::int32_t>(std::clamp<double>(value, -world_limit, world_limit));
  };
  request.spawn = {metres(spawn[0]), metres(spawn[1])};
  request.websocket = json.value("transport", "udp") == "websocket";
  return request;
} catch (const nlohmann::json::exception& error) {
  return fail(Errc::invalid_argument,
              fmt::format("a join is a JSON object with protocol, name, and secret or jwt: {}", error.what()));
}

}  // namespace

net::HttpResponse http_response(AdminResponse response) {
  return {response.status, std::move(response.body), std::move(response.content_type)};
}

bool Door::is_private() const { return listening_.is_loopback() && world_->settings().public_url.empty(); }

bool Door::is_local(const net::HttpRequest& request) const {
  for (const char* mark : {"Forwarded", "X-Forwarded-For", "X-Real-IP", "Via"}) {
    if (net::find_field(request.headers, mark)) return false;
  }
  const std::optional<Address> asked = address_in(host_of(request), request.secure);
  return is_private() && (host_of(request).empty() || (asked && (asked->is_loopback() || asked->is_any())));
}

Result<Door> Door::create(World& world, const Address& listening, bool is_public) {
  Door door(world, listening);
  door.is_public_ = is_public;
  // On loopback everyone has the same address, a proxy's perhaps.
  door.joins_ = std::make_unique<net::AddressLimit>(listening.is_loopback() ? 0 : world.settings().joins_per_minute,
                                                    std::chrono::minutes(1));
  // A key that outlived the process would let a used token be used again, and its nonces with it.
  door.authority_ = {protocol_id, netcode::random_key()};
  if (const std::string& named = world.settings().public_address; !named.empty()) {
    const auto address = net::resolve(named);
    if (!address) return fail("the setting public_address", address.error());
    door.public_address_ = *address;
  }
  return door;
}

bool Door::takes_guests(bool local) const {
  const Guests guests = world_->settings().guests;
  return guests == Guests::anywhere || (guests == Guests::loopback && (local || is_public_));
}

std::optional<net::HttpResponse> Door::check_origin(const net::HttpRequest& request) const {
  const auto origin = net::find_field(request.headers, "Origin");
  const Settings& settings = world_->settings();
  if (!origin || world_->was_door(*origin) || *origin == settings.public_url ||
      std::find(settings.allowed_origins.begin(), settings.allowed_origins.end(), *origin) !=
          settings.allowed_origins.end()) {
    return std::nullopt;
  }
  // Any site can point a name of its own at this address, so a matching Host counts only if it is an address or ours,
  // or has been checked against our certificate.
  const std::string_view host = host_of(request);
  const bool same_site = *origin == fmt::format("http://{}", host) || *origin == fmt::format("https://{}", host);
  const bool https = origin->starts_with("https:");
  if (same_site && (request.secure || address_in(host, https) || with_port(host, https) == settings.public_address))
    return std::nullopt;
  return http_response(error_response(
      {Errc::denied, fmt::format("pages from {} may not join: add it to the setting allowed_origins", *origin)}));
}

Result<Address> Door::address_for(const net::HttpRequest& request) const {
  if (public_address_) return *public_address_;
  if (!listening_.is_any()) return listening_;
  if (const auto reached = address_in(host_of(request), request.secure)) return *reached;
  return fail(Errc::invalid_argument,
              "the server does not know its own address: join it by number, or give it the setting public_address");
}

Result<Buffer> Door::token_for(const net::HttpRequest& request) const {
  const auto join = parse_join(request.body);
  if (!join) return fail(join.error());
  if (!world_->takes_clients()) return fail(Errc::unavailable, "this server of the cluster takes no players");
  if (join->jwt.empty() && !takes_guests(is_local(request)))
    return fail(Errc::denied, "this server takes no guests: see its setting guests");
  const Result<Address> address = join->websocket ? listening_ : address_for(request);
  if (!address) return fail(address.error());
  const auto who = join->jwt.empty() ? world_->sign_in_guest(join->name, join->secret, join->spawn)
                                     : world_->sign_in_token(join->jwt, join->name, join->spawn);
  if (!who) return fail(who.error());
  return netcode::issue_token(
      authority_, {.servers = {*address}, .user_data = ticket_for(*who), .timeout_seconds = idle_timeout_seconds},
      unix_now());
}

net::HttpResponse Door::join(const net::HttpRequest& request) const {
  const bool admitted = joins_->admits(request.peer, std::chrono::steady_clock::now());
  const auto token = admitted ? token_for(request)
                              : fail(Errc::unavailable,
                                     "too many joins from your address (the setting joins_per_minute): wait a moment");
  net::HttpResponse response = token ? net::HttpResponse{200, std::string(text_of(*token)), "application/octet-stream"}
                                     : http_response(error_response(token.error()));
  if (!admitted) response.status = 429;
  response.headers.emplace_back("Cache-Control", "no-store");
  if (const std::vector<std::string> others = world_->other_doors(); !others.empty()) {
    response.headers.emplace_back("Worldhold-Servers", fmt::format("{}", fmt::join(others, " ")));
    response.headers.emplace_back("Access-Control-Expose-Headers", "Worldhold-Servers");
  }
  // check_origin has let it through.
  if (const auto origin = net::find_field(request.headers, "Origin"))
    response.headers.emplace_back("Access-Control-Allow-Origin", *origin);
  return response;
}

}  // namespace worldhold::server
