#pragma once

#include <optional>

#include "worldhold/net/address_limit.hpp"
#include "worldhold/net/http.hpp"
#include "worldhold/netcode/token.hpp"
#include "worldhold/world/world.hpp"

namespace worldhold::server {

/// Decides who may come in, and gives them connect tokens. Any thread may call it.
class Door {
 public:
  /// `listening` is the server's own address. Looks up the settings' public address, if there is one.
  [[nodiscard]] static Result<Door> create(World& world, const Address& listening, bool is_public);

  const netcode::Authority& authority() const { return authority_; }
  bool takes_guests(bool local) const;
  /// Whether only this machine is meant to reach the server.
  bool is_private() const;
  /// Whether it was made on this machine, and has not merely come through a proxy here.
  bool is_local(const net::HttpRequest& request) const;

  /// Refuses a request that a page of some other site has made a browser send.
  std::optional<net::HttpResponse> check_origin(const net::HttpRequest& request) const;
  /// POST /join. Blocks while a new guest's name is saved.
  net::HttpResponse join(const net::HttpRequest& request) const;

 private:
  Door(World& world, const Address& listening) : world_(&world), listening_(listening) {}

  Result<Buffer> token_for(const net::HttpRequest& request) const;
  Result<Address> address_for(const net::HttpRequest& request) const;

  World* world_;
  Address listening_;
  std::optional<Address> public_address_;
  netcode::Authority authority_;
  bool is_public_ = false;
  std::unique_ptr<net::AddressLimit> joins_;
};

net::HttpResponse http_response(AdminResponse response);

}  // namespace worldhold::server
