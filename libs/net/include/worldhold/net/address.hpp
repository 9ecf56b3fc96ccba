#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "worldhold/base/datagram.hpp"
#include "worldhold/base/error.hpp"

namespace worldhold::net {

/// Reads `1.2.3.4:80`, `[::1]:80` or `name:80`. A name is looked up, which may block, and its IPv4 address preferred.
[[nodiscard]] Result<Address> resolve(std::string_view host_and_port);

/// Likewise, but a name is an error.
[[nodiscard]] Result<Address> parse_address(std::string_view host_and_port);

/// `1.2.3.4:80` or `[::1]:80`, as in a URL.
std::string to_string(const Address& address);

/// This machine's IPv4 addresses other than loopback, each with that port.
std::vector<Address> own_addresses(std::uint16_t port);

}  // namespace worldhold::net
