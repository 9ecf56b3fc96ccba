#pragma once

#include <nlohmann/json_fwd.hpp>

#include "host.hpp"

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
  std::mutex& keyed_orders;
  std::mutex& rollbacks;
  Membership* membership;  // Null outside a cluster.
};

using Reply = Result<AdminResponse>;

AdminResponse route(const Services& world, const AdminRequest& request);
WorldStatus status_of(const Services& world);

/// By the clock that stamps the records, which in a cluster is the database's.
std::int64_t now_ms(const Services& world);

/// An error if the query lacks it.
[[nodiscard]] Result<std::string> parameter(const AdminRequest& request, const std::string& name);
[[nodiscard]] Result<std::uint64_t> number_parameter(const AdminRequest& request, const std::string& name);
/// `fallback` if the query lacks it.
Result<std::uint64_t> number_parameter(const AdminRequest& request, const std::string& name, std::uint64_t fallback);
/// Empty if the query lacks it.
std::string optional_parameter(const AdminRequest& request, const std::string& name);
AdminResponse empty_reply();
AdminResponse binary_reply(const Buffer& bytes);

Reply get_materials(const Services& world, const AdminRequest& request);
Reply get_chunks(const Services& world, const AdminRequest& request);
Reply post_chunks_read(const Services& world, const AdminRequest& request);
Reply post_stage(const Services& world, const AdminRequest& request);
Reply post_patches(const Services& world, const AdminRequest& request);
Reply post_publish(const Services& world, const AdminRequest& request);
Reply delete_stage(const Services& world, const AdminRequest& request);
Reply post_fill(const Services& world, const AdminRequest& request);
Reply get_players(const Services& world, const AdminRequest& request);
Reply get_player(const Services& world, const AdminRequest& request);
Reply delete_player(const Services& world, const AdminRequest& request);
Reply post_role(const Services& world, const AdminRequest& request);
Reply post_ban(const Services& world, const AdminRequest& request);
Reply delete_ban(const Services& world, const AdminRequest& request);
Reply post_kick(const Services& world, const AdminRequest& request);
Reply post_avatar(const Services& world, const AdminRequest& request);
Reply get_items(const Services& world, const AdminRequest& request);
Reply post_transfer(const Services& world, const AdminRequest& request);
Reply get_audit(const Services& world, const AdminRequest& request);
Reply get_history(const Services& world, const AdminRequest& request);
Reply get_heat(const Services& world, const AdminRequest& request);
Reply get_rollbacks(const Services& world, const AdminRequest& request);
Reply post_rollback(const Services& world, const AdminRequest& request);
Reply post_backup(const Services& world, const AdminRequest& request);
Reply get_online(const Services& world, const AdminRequest& request);
Reply get_tokens(const Services& world, const AdminRequest& request);
Reply post_token(const Services& world, const AdminRequest& request);
Reply delete_token(const Services& world, const AdminRequest& request);
Reply get_rule_costs(const Services& world, const AdminRequest& request);

Reply get_cluster(const Services& world, const AdminRequest& request);
Reply post_drain(const Services& world, const AdminRequest& request);
Reply post_tell(const Services& world, const AdminRequest& request);

/// In a cluster, waits until the database holds what the other servers have saved.
[[nodiscard]] Result<void> catch_up_cluster(const Services& world);
/// Does `work` while no transaction and no other server can have these locks. It may replace chunks in `box`.
[[nodiscard]] Result<void> with_locks(const Services& world, std::vector<LockId> locks, std::optional<ChunkBox> box,
                                      const std::function<Result<void>()>& work);
/// `load` fetches what a lone server's request may be waiting for.
Refusal await_verdict(const Services& world, std::uint32_t ticket, const std::function<void()>& load);
/// Brings the player database up to this moment.
[[nodiscard]] Result<void> catch_up_players(const Services& world);
/// Runs it as a transaction in the simulation, which owns all items, and waits until it is saved.
[[nodiscard]] Result<void> carry_out(const Services& world, OperatorOrder order);
/// A player's name, or which chest it is.
Result<std::string> name_holder(const Services& world, HolderId holder);
/// Its items and, with a limit above 0, its history.
[[nodiscard]] Result<nlohmann::ordered_json> describe_holder(const Services& world, Party party,
                                                             std::size_t history_limit);

/// In the world's admin.log and, on a server, in its log.
void log_action(const Services& world, const AdminRequest& request, std::string_view result);
/// Verifies every checksum, and decodes every chunk.
store::Report check_world(const Services& world);

}  // namespace worldhold::world
