#pragma once

#include "host.hpp"
#include "worldhold/players/accounts.hpp"

namespace worldhold::world {

/// What the admin API works on.
struct Services {
  const Folder& folder;
  const Settings& settings;
  const Generator& generator;
  Environment& environment;
  Databases& databases;
  Storage& storage;
  Host& host;
  players::Accounts& accounts;
};

using Reply = Result<AdminResponse>;

AdminResponse route(const Services& world, const AdminRequest& request);
WorldStatus status_of(const Services& world);

/// An error if the query lacks it.
[[nodiscard]] Result<std::string> parameter(const AdminRequest& request, const std::string& name);
[[nodiscard]] Result<std::uint64_t> number_parameter(const AdminRequest& request, const std::string& name);
AdminResponse binary_reply(const Buffer& bytes);

Reply get_materials(const Services& world, const AdminRequest& request);
Reply get_chunks(const Services& world, const AdminRequest& request);
Reply post_chunks_read(const Services& world, const AdminRequest& request);
Reply post_stage(const Services& world, const AdminRequest& request);
Reply post_patches(const Services& world, const AdminRequest& request);
Reply post_publish(const Services& world, const AdminRequest& request);
Reply delete_stage(const Services& world, const AdminRequest& request);
Reply post_fill(const Services& world, const AdminRequest& request);

/// Verifies every checksum, and decodes every chunk.
store::Report check_world(const Services& world);

}  // namespace worldhold::world
