#include "worldhold/players/projection.hpp"

#include "item_batch.hpp"
#include "json_columns.hpp"
#include "worldhold/players/books.hpp"

namespace worldhold::players {
namespace {

using sql::Type;

Result<void> write_avatars(sql::Connection& db, const ShardSet& held, std::span<const StoredAvatar> avatars) {
  sql::BulkWriter rows(db, sql::Rows({Type::integer, Type::integer, Type::integer, Type::json}),
                       "UPDATE avatars SET generation = @2, count = @3, state = @4 {from} WHERE id = @1 AND "
                       "(generation, count) < (@2, @3)");
  std::string state;
  for (const StoredAvatar& avatar : avatars) {
    if (!held[shard_of(avatar.id)]) continue;
    state.clear();
    append_state(avatar, state);
    rows.add({avatar.id, avatar.version.generation, avatar.version.count, state});
  }
  return rows.finish();
}

/// A server that has lost commits, as an asynchronous standby may, would otherwise carry on with a gap.
Result<void> check_caught_up(const ShardSet& held, const Shards::Positions& reached, JournalPosition written) {
  for (std::size_t shard = 0; shard < shard_count; ++shard) {
    if (!held[shard] || reached[shard] >= written) continue;
    return fail(Errc::corrupt, "shard " + std::to_string(shard) + " has lost changes: it has gone back from record " +
                                   std::to_string(written) + " to " + std::to_string(reached[shard]));
  }
  return {};
}

}  // namespace

void Projection::add(const std::shared_ptr<const RecordRun>& records) {
  waiting_bytes_ += records->bytes.size();
  added_.post_one(records);
}

void Projection::gather_saves() {
  std::vector<StoredAvatar> saves;
  saved_.collect(saves);
  for (StoredAvatar& avatar : saves) {
    StoredAvatar& newest = unwritten_[avatar.id];
    if (newest.version < avatar.version) newest = std::move(avatar);
  }
}

Result<void> Projection::write() {
  const std::lock_guard lock(write_mutex_);
  return write_waiting();
}

Result<std::vector<Shards::Snapshot>> Projection::snapshots() {
  const std::lock_guard lock(write_mutex_);
  return write_waiting().and_then([&] { return shards_.snapshots(); });
}

Result<void> Projection::write_waiting() {
  added_.collect(runs_);
  std::vector<StoredAvatar> avatars;
  {
    const std::lock_guard lock(unwritten_mutex_);
    gather_saves();
    for (const auto& entry : unwritten_) avatars.push_back(entry.second);
  }
  if (runs_.empty() && avatars.empty()) return {};
  std::sort(avatars.begin(), avatars.end(), [](const auto& a, const auto& b) { return a.id < b.id; });
  const JournalPosition position = std::max(position_.load(), runs_.empty() ? 0 : runs_.back()->last);
  ItemBatch items;
  for (const auto& run : runs_) {
    if (auto added = run->for_each([&](const Record& record) { return items.add(record); }); !added) return added;
  }
  items.sort();
  const auto write = [&](sql::Connection& db, const ShardSet& held, const Shards::Positions* reached = nullptr) {
    return items.write(db, held, reached).and_then([&] { return write_avatars(db, held, avatars); });
  };
  const auto write_in_order = [&](sql::Connection& db, const ShardSet& held, const Shards::Positions& reached) {
    return check_caught_up(held, reached, position_).and_then([&] { return write(db, held, &reached); });
  };
  auto written = position < first_position_of(1) ? shards_.project(position, write_in_order) : shards_.project(write);
  if (!written) return written;

  position_ = position;
  for (const auto& run : runs_) waiting_bytes_ -= run->bytes.size();
  runs_.clear();
  const std::lock_guard lock(unwritten_mutex_);
  for (const StoredAvatar& avatar : avatars) {
    if (unwritten_.at(avatar.id).version == avatar.version) unwritten_.erase(avatar.id);
  }
  return {};
}

std::vector<LoadedAvatar> Projection::load(std::span<const AvatarRequest> requests, Accounts& accounts) {
  // Memory first: a save that is not there any more has reached the database before that is read.
  HashMap<AvatarId, StoredAvatar> newer;
  std::vector<std::uint64_t> ids;
  {
    const std::lock_guard lock(unwritten_mutex_);
    gather_saves();
    for (const AvatarRequest& request : requests) {
      ids.push_back(value_of(request.avatar));
      if (const StoredAvatar* avatar = find_in(unwritten_, request.avatar)) newer[request.avatar] = *avatar;
    }
  }
  HashMap<AvatarId, std::pair<AccountId, Result<StoredAvatar>>> found;
  std::vector<std::uint64_t> account_ids;
  const auto keep = [&](const sql::Row& row) {
    StoredAvatar avatar{row.as<AvatarId>(0), {row.as<std::uint32_t>(2), row.as<std::uint64_t>(3)}};
    const StoredAvatar* unwritten = find_in(newer, avatar.id);
    found[avatar.id] = {row.as<AccountId>(1), parse_state(row.text(4), avatar).map([&] {
                          return unwritten && unwritten->version >= avatar.version ? *unwritten : avatar;
                        })};
    account_ids.push_back(row.as<std::uint64_t>(1));
  };
  const auto owners =
      shards_.read_ids("SELECT id, account, generation, count, state FROM avatars WHERE id IN ({rows})", ids, keep)
          .and_then([&] { return accounts.accounts(account_ids); });
  std::vector<LoadedAvatar> answers;
  for (const AvatarRequest& request : requests) {
    const auto* avatar = find_in(found, request.avatar);
    if (!owners) {
      answers.push_back({request.session, fail(Errc::unavailable, "the server cannot read its players just now")});
    } else if (avatar == nullptr || !owners->contains(avatar->first)) {
      answers.push_back({request.session, fail(Errc::not_found, "this avatar does not exist")});
    } else {
      const Account& owner = owners->at(avatar->first);
      answers.push_back({request.session,
                         owner.check_welcome(accounts.time_ms()).and_then([&] { return avatar->second; }), owner.role});
    }
  }
  return answers;
}

std::vector<LoadedHolder> Projection::load(std::span<const HolderId> ids) {
  auto holders = read_holders(shards_, ids);
  std::vector<LoadedHolder> answers;
  for (std::size_t i = 0; i < ids.size(); ++i)
    answers.push_back({ids[i], holders ? std::move((*holders)[i]) : std::nullopt});
  return answers;
}

}  // namespace worldhold::players
