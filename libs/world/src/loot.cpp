#include "loot.hpp"
#include "worldhold/players/books.hpp"
#include "worldhold/world/times.hpp"

namespace worldhold::world {
namespace {

constexpr std::size_t ledger_entries_searched = 10'000;

Result<Holder> stored_holder(const Services& world, HolderId id) {
  return players::read_holders(*world.databases.shards, std::array{id}).map([&](const auto& holders) {
    return holders.front().value_or(Holder{id});
  });
}

Result<Json> handed_on(const Services& world, HolderId giver, const Item& like, std::int64_t since_ms) {
  auto entries = stored_holder(world, giver).and_then([&](const Holder& holder) {
    return players::read_history(*world.databases.shards, holder, ledger_entries_searched, since_ms);
  });
  if (!entries) return fail(entries.error());
  std::erase_if(*entries, [&](const players::LedgerEntry& entry) {
    const Transfer& transfer = entry.transfer;
    return transfer.from != giver || transfer.to == outside || transfer.cause == Cause::rollback ||
           transfer.kind != like.kind || transfer.item != like.id;
  });
  Json list = Json::array();
  for (const auto& [transfer, time_ms] : *entries) {
    const auto taker = name_holder(world, transfer.to);
    if (!taker) return fail(taker.error());
    list.push_back({{"to", *taker}, {"amount", transfer.amount}, {"time", format_instant(time_ms)}});
  }
  return list;
}

}  // namespace

void Loot::add(const Repayment& repayment, std::int64_t Account::*side) {
  const Item& item = repayment.item;
  for (const auto& [holder, amount] : {std::pair(repayment.from, item.amount), {repayment.to, -item.amount}}) {
    if (holder == outside || is_container(holder)) continue;
    std::int64_t& sum = accounts_[{holder, item.kind, item.id}].*side;
    sum = std::clamp(sum + amount, INT64_MIN / 4, INT64_MAX / 4);
  }
}

void Loot::add_due(const Repayment& repayment) { add(repayment, &Account::due); }
void Loot::add_unpaid(const Repayment& repayment) { add(repayment, &Account::unpaid); }

Result<void> Loot::estimate_unpaid(const Services& world) {
  Result<Holder> holder = Holder();
  for (auto& [key, account] : accounts_) {
    const auto& [id, kind, item] = key;
    if (holder->id != id) holder = stored_holder(world, id);
    if (!holder) return fail(holder.error());
    account.unpaid = std::max<std::int64_t>(0, account.due - holder->count({kind, 1, item}));
  }
  return {};
}

Result<Json> Loot::describe(const Services& world, std::int64_t since_ms) const {
  Json list = Json::array();
  for (const auto& [key, account] : accounts_) {
    const auto& [id, kind, item] = key;
    if (account.due == 0 && account.unpaid == 0) continue;
    const auto name = name_holder(world, id);
    const auto passed = account.unpaid > 0 ? handed_on(world, id, {kind, 1, item}, since_ms) : Json::array();
    if (!name || !passed) return fail(name ? passed.error() : name.error());
    const std::int64_t moved = account.due - account.unpaid;
    list.push_back({{"player", *name},
                    {"kind", kind},
                    {"taken", std::max<std::int64_t>(moved, 0)},
                    {"returned", std::max<std::int64_t>(-moved, 0)},
                    {"missing", std::max<std::int64_t>(account.unpaid, 0)},
                    {"traded_on", *passed}});
  }
  return list;
}

}  // namespace worldhold::world
