#include "worldhold/players/projection.hpp"

#include "avatar_state.hpp"

namespace worldhold::players {
namespace {

using sql::Type;

Result<void> write_avatars(sql::Connection& db, const ShardSet& held, std::span<const StoredAvatar> avatars) {
  sql::Rows rows({Type::integer, Type::integer, Type::integer, Type::json});
  std::string state;
  for (const StoredAvatar& avatar : avatars) {
    if (!held[shard_of(avatar.id)]) continue;
    state.clear();
    append_state(avatar, state);
    rows.add({avatar.id, avatar.version.generation, avatar.version.count, state});
  }
  return db.run_bulk(
      "UPDATE avatars SET generation = @2, count = @3, state = @4 {from} WHERE id = @1 AND (generation, count) < (@2, "
      "@3)",
      rows);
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
  const std::lock_guard write_lock(write_mutex_);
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
  auto written = shards_.project(position, [&](sql::Connection& db, const ShardSet& held, const Shards::Positions&) {
    return write_avatars(db, held, avatars);
  });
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

std::vector<LoadedAvatar> Projection::load(std::span<const AvatarRequest> requests) {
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
  HashMap<AvatarId, Result<StoredAvatar>> found;
  const auto read = shards_.read_ids(
      "SELECT id, generation, count, state FROM avatars WHERE id IN ({rows})", ids, [&](const sql::Row& row) {
        StoredAvatar avatar{row.as<AvatarId>(0), {row.as<std::uint32_t>(1), row.as<std::uint64_t>(2)}};
        const StoredAvatar* unwritten = find_in(newer, avatar.id);
        found[avatar.id] = parse_state(row.text(3), avatar).map([&] { return unwritten ? *unwritten : avatar; });
      });
  std::vector<LoadedAvatar> answers;
  for (const AvatarRequest& request : requests) {
    const Result<StoredAvatar>* avatar = find_in(found, request.avatar);
    answers.push_back({request.session, !read ? fail(Errc::unavailable, "the server cannot read its players just now")
                                        : avatar ? *avatar
                                                 : fail(Errc::not_found, "this avatar does not exist")});
  }
  return answers;
}

}  // namespace worldhold::players
