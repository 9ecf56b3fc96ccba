#include "worldhold/net/address.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <netdb.h>

#include <ifaddrs.h>
#include <memory>

#include "sockets.hpp"
#include "worldhold/base/text.hpp"

namespace worldhold::net {
namespace {

Result<Address> find_address(std::string_view host_and_port, int flags) {
  const auto refuse = [&](std::string_view why) {
    return fail(Errc::invalid_argument, fmt::format("bad address '{}': {}", host_and_port, why));
  };
  const std::size_t colon = host_and_port.rfind(':');
  if (colon == std::string_view::npos || colon == 0 || host_and_port.ends_with(']') ||
      host_and_port.find('/') != std::string_view::npos) {
    return refuse("write HOST:PORT, such as 127.0.0.1:7000");
  }
  const auto port = parse_number<std::uint16_t>(host_and_port.substr(colon + 1));
  if (!port) return refuse("the port must be a number from 0 to 65535");

  std::string host(host_and_port.substr(0, colon));
  if (host.starts_with('[') && host.ends_with(']')) {
    host = host.substr(1, host.size() - 2);
  } else if (host.find(':') != std::string::npos) {
    return refuse("put an IPv6 address in brackets, such as [::1]:7000");
  }
  const addrinfo hints{.ai_flags = flags, .ai_socktype = SOCK_DGRAM};
  addrinfo* found = nullptr;
  if (const int status = ::getaddrinfo(host.c_str(), nullptr, &hints, &found); status != 0) {
    return refuse(::gai_strerror(status));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, ::freeaddrinfo);
  const addrinfo* v4 = found;
  while (v4 != nullptr && v4->ai_family != AF_INET) v4 = v4->ai_next;
  const addrinfo& chosen = v4 != nullptr ? *v4 : *found;
  SocketAddress raw{};
  std::memcpy(&raw, chosen.ai_addr, chosen.ai_addrlen);
  return Address{raw.address().ip, *port};
}

}  // namespace

Result<Address> resolve(std::string_view host_and_port) { return find_address(host_and_port, 0); }
Result<Address> parse_address(std::string_view host_and_port) { return find_address(host_and_port, AI_NUMERICHOST); }

std::string to_string(const Address& address) {
  char text[INET6_ADDRSTRLEN];
  if (address.is_v4())
    return fmt::format("{}:{}", ::inet_ntop(AF_INET, &address.ip[12], text, sizeof text), address.port);
  return fmt::format("[{}]:{}", ::inet_ntop(AF_INET6, address.ip.data(), text, sizeof text), address.port);
}

std::vector<Address> own_addresses(std::uint16_t port) {
  std::vector<Address> all;
  ifaddrs* list = nullptr;
  if (::getifaddrs(&list) != 0) return all;
  for (const ifaddrs* each = list; each != nullptr; each = each->ifa_next) {
    if (each->ifa_addr == nullptr || each->ifa_addr->sa_family != AF_INET) continue;
    Address address = SocketAddress{*each->ifa_addr}.address();
    address.port = port;
    if (!address.is_loopback()) all.push_back(address);
  }
  ::freeifaddrs(list);
  return all;
}

}  // namespace worldhold::net
