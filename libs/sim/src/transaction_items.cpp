#include "transaction.hpp"

namespace worldhold::sim {

ResidentHolder* Transaction::resident(HolderId id) {
  if (objects_.context.in_cluster()) objects_.bench.locks.push_back(lock_of(id));
  ResidentHolder& found = objects_.vault.touch(id);
  if (found.state == ResidentHolder::State::loading) park(Refusal::timed_out);
  if (found.state == ResidentHolder::State::unreadable) refuse(Refusal::unreadable_items);
  return stopped() ? nullptr : &found;
}

const Holder* Transaction::holder(HolderId id) {
  const ResidentHolder* found = resident(id);
  return found == nullptr ? nullptr : &found->holder;
}

Holder* Transaction::change(Party party) {
  ResidentHolder* found = party.id == outside ? nullptr : resident(party.id);
  if (found == nullptr) return nullptr;
  const auto copies = objects_.bench.holders.all();
  if (std::none_of(copies.begin(), copies.end(), [&](const auto& copy) { return copy.first == found; }))
    objects_.bench.holders.add(found) = found->holder;
  if (party.place && !may_change({*party.place, *party.place})) refuse(Refusal::claimed);
  Holder& holder = found->holder;
  if (party.place && holder.place.value_or(*party.place) != *party.place) refuse(Refusal::no_container);
  if (party.place) holder.place = party.place;
  return &holder;
}

std::optional<EntryId> Transaction::move(Party from, Party to, Item item, Cause cause) {
  Recorder& recorder = objects_.recorder;
  if (from.id == to.id) refuse(Refusal::same_party);
  if (recorder.transfers - first_transfer_ == transaction_transfers_max) refuse(Refusal::too_large);
  Holder* giver = change(from);
  Holder* taker = change(to);
  if (stopped()) return std::nullopt;

  const JournalPosition record = objects_.context.open_record();
  const auto entry = id_in<EntryId>(shard_of(giver != nullptr ? from.id : to.id),
                                    record << index_bits_at(record) | recorder.transfers);
  if (giver == nullptr) item.id = item.data.empty() ? ItemId{} : static_cast<ItemId>(entry);
  refuse(giver != nullptr ? giver->take(item) : check_item(item));
  if (taker != nullptr && !stopped()) refuse(taker->put(item));
  if (stopped()) return std::nullopt;

  const auto link = [&](Holder* holder) {
    return holder == nullptr ? EntryId{} : std::exchange(holder->last_entry, entry);
  };
  ByteWriter writer(recorder.record.items);
  write_change(writer, Transfer{entry, cause, from.id, to.id, link(giver), link(taker), std::move(item.kind),
                                item.amount, item.id});
  if (const std::optional<VoxelPos> chest = from.place ? from.place : to.place;
      site && chest.value_or(site->first) == site->first) {
    write_change(writer, Sighting{site->first, site->second, actor_, std::move(item.data)});
  } else if (chest) {
    write_change(writer, Sighting{*chest, from.place ? Deed::take : Deed::put, actor_, std::move(item.data)});
  }
  ++recorder.transfers;
  return entry;
}

void Transaction::move_all(Party from, Party to, Cause cause) {
  const Holder* giver = holder(from.id);
  while (giver != nullptr && !giver->items.empty() && move(from, to, giver->items.front(), cause)) {
  }
}

bool Transaction::claim_key(AvatarId avatar, std::uint64_t key) {
  const Holder* inventory = holder(inventory_of(avatar));
  if (inventory == nullptr) return false;
  const RecentKeys::Standing standing = inventory->keys.standing(key);
  if (standing == RecentKeys::Standing::forgotten || key > request_key_max) refuse(Refusal::stale_key);
  if (stopped() || standing == RecentKeys::Standing::applied) return false;
  change(avatar)->keys.add(key);
  return true;
}

bool Transaction::claim_stock(AvatarId avatar) {
  Holder* inventory = change(avatar);
  return inventory != nullptr && !std::exchange(inventory->stocked, true);
}

void Transaction::keep(const Receipt& receipt) {
  ByteWriter writer(objects_.recorder.record.items);
  if (!stopped()) write_change(writer, receipt);
}

}  // namespace worldhold::sim
