#include "item_batch.hpp"

#include "json_columns.hpp"
#include "schema.hpp"

namespace worldhold::players {
namespace {

tl::unexpected<Error> damaged_items() {
  return fail(Errc::corrupt, "the items in a record of the journal are damaged");
}

}  // namespace

Result<void> ItemBatch::add(const Record& record) {
  const auto keep_transfer = [&](Transfer& transfer) {
    std::vector<Entry>& shard = entries_[shard_of(transfer.id)];
    shard.push_back({std::move(transfer), record.time_ms});
  };
  const auto keep_image = [&](HolderId id, Bytes image) {
    const auto [entry, added] = image_of_.try_emplace(id, images_.size());
    if (added) images_.emplace_back();
    images_[entry->second] = {id, image_bytes_.size(), image.size()};
    ByteWriter(image_bytes_).raw(image);
  };
  const auto keep_receipt = [&](Receipt& receipt) { receipts_.push_back(std::move(receipt)); };
  return read_changes(record.items, {keep_transfer, keep_receipt, keep_image}) ? Result<void>() : damaged_items();
}

void ItemBatch::sort() {
  // In the order of their keys, rows find their index pages still in the cache.
  std::sort(images_.begin(), images_.end(), [](const Image& a, const Image& b) { return a.id < b.id; });
}

Result<void> ItemBatch::write_holders(sql::Connection& db, const ShardSet& held) const {
  sql::BulkWriter rows(db, holders_table.no_rows(),
                       "INSERT INTO holders {rows} ON CONFLICT (id) DO UPDATE SET generation = excluded.generation,"
                       " count = excluded.count, last_entry = excluded.last_entry, keys = excluded.keys,"
                       " contents = excluded.contents"
                       " WHERE (holders.generation, holders.count) < (excluded.generation, excluded.count)");
  Holder holder;
  Buffer keys;
  std::string contents;
  for (const Image& image : images_) {
    if (!held[shard_of(image.id)]) continue;
    if (!read_holder_image(Bytes(image_bytes_).subspan(image.offset, image.size), holder)) return damaged_items();
    keys.clear();
    ByteWriter writer(keys);
    holder.keys.write(writer);
    contents.clear();
    append_contents(holder, contents);
    rows.add({image.id, holder.version.generation, holder.version.count, holder.last_entry, keys, contents});
  }
  return rows.finish();
}

Result<void> ItemBatch::write(sql::Connection& db, const ShardSet& held, const Shards::Positions* reached) const {
  // A shard's position moves in the same transaction as its rows, so it tells exactly which are there already.
  const auto is_new = [&](EntryId id) {
    return held[shard_of(id)] && (reached == nullptr || position_of(id) > (*reached)[shard_of(id)]);
  };
  sql::BulkWriter ledger(
      db, ledger_table.no_rows(),
      reached != nullptr ? "INSERT INTO ledger {rows}" : "INSERT INTO ledger {rows} ON CONFLICT DO NOTHING");
  for (const std::vector<Entry>& shard : entries_) {
    for (const auto& [transfer, time_ms] : shard) {
      if (!is_new(transfer.id)) continue;
      ledger.add({transfer.id, time_ms, transfer.cause, transfer.from, transfer.to, transfer.from_previous,
                  transfer.to_previous, transfer.amount, transfer.item, transfer.kind});
    }
  }
  if (auto written = ledger.finish(); !written) return written;
  sql::BulkWriter receipts(db, receipts_table.no_rows(), "INSERT INTO receipts {rows} ON CONFLICT DO NOTHING");
  for (const Receipt& receipt : receipts_) {
    if (is_new(receipt.id)) receipts.add({receipt.id, receipt.holder, receipt.key, receipt.fingerprint});
  }
  return receipts.finish().and_then([&] { return write_holders(db, held); });
}

}  // namespace worldhold::players
