#pragma once

#include <array>
#include <functional>

#include "worldhold/model/avatar.hpp"
#include "worldhold/model/record.hpp"
#include "worldhold/model/shard.hpp"
#include "worldhold/voxel/item.hpp"

// The ledger's rules. Items only ever move, and they move into and out of the world from and to `outside`.
namespace worldhold {

/// An avatar's inventory, which has the avatar's number, or a container in the world.
enum class HolderId : std::uint64_t {};
inline constexpr HolderId outside{};
constexpr HolderId inventory_of(AvatarId avatar) { return static_cast<HolderId>(avatar); }
HolderId container_at(VoxelPos pos);
inline constexpr std::uint64_t container_bit = std::uint64_t{1} << (serial_bits - 1);
constexpr bool is_container(HolderId holder) { return (value_of(holder) & container_bit) != 0; }

/// One end of a transfer: `outside`, an avatar, or the container at a position.
struct Party {
  Party() = default;
  Party(AvatarId avatar) : id(inventory_of(avatar)) {}
  Party(VoxelPos pos) : id(container_at(pos)), place(pos) {}

  HolderId id = outside;
  std::optional<VoxelPos> place;
};

/// A transfer's number: a shard, its record's position, and its place in that record.
enum class EntryId : std::uint64_t {};
inline constexpr int entry_index_bits = 16;
/// A cluster has up to 255 journals, each with a range of positions above those of a lone server's.
constexpr JournalPosition first_position_of(std::uint32_t journal) {
  return journal == 0 ? 0 : JournalPosition{256 + journal} << 33;
}
/// Their positions are longer, so their records hold fewer transfers.
constexpr int index_bits_at(JournalPosition record) { return record < first_position_of(1) ? entry_index_bits : 12; }
/// Of a lone server's entry.
constexpr JournalPosition position_of(EntryId entry) {
  return id_in<std::uint64_t>(0, value_of(entry)) >> entry_index_bits;
}

/// The idempotency keys of an avatar's latest requests that took effect.
class RecentKeys {
 public:
  enum class Standing : std::uint8_t { fresh, applied, forgotten };
  Standing standing(std::uint64_t key) const;
  void add(std::uint64_t fresh_key);
  std::uint64_t next() const { return keys_.back() + 1; }

  void write(ByteWriter& writer) const;
  void read(ByteReader& reader);
  bool operator==(const RecentKeys&) const = default;

 private:
  std::array<std::uint64_t, recent_keys> keys_{};  // Rising. A key below them all may or may not have been used.
};

struct Holder {
  HolderId id{};
  ObjectVersion version;
  EntryId last_entry{};
  bool stocked = false;           // It has had its starting items.
  std::optional<VoxelPos> place;  // Of a container that has been used.
  RecentKeys keys;
  std::vector<Item> items;
  bool operator==(const Holder&) const = default;

  /// Completes a unique `wanted` from what is held. After a refusal nothing has changed.
  [[nodiscard]] Refusal take(Item& wanted);
  [[nodiscard]] Refusal put(const Item& item);
  /// How many like it are held, and how many more would fit.
  std::int64_t count(const Item& like) const;
  std::int64_t room_for(const Item& like) const;
};

/// Whether it may be minted: its kind, amount and data are within their limits.
[[nodiscard]] Refusal check_item(const Item& item);

struct Transfer {
  EntryId id{};
  Cause cause = Cause::player;
  HolderId from{}, to{};
  // Each holder's entries form a chain, so that its history needs no index.
  EntryId from_previous{}, to_previous{};
  std::string kind;
  std::int64_t amount = 0;
  ItemId item{};
};

/// Says for good that an operator's request has taken effect.
struct Receipt {
  EntryId id{};  // Of its first transfer.
  HolderId holder{};
  std::string key;
  std::uint64_t fingerprint = 0;  // Of what was asked.
};

/// Ties the transfer before it to a place, so that a rollback there can take it back.
struct Sighting {
  VoxelPos place;
  Deed deed = Deed::dig;
  AvatarId actor{};
  std::string data;  // Of a unique item.
};

/// What a voxel's data or a claim was until an edit changed it, so that a rollback can bring it back.
struct Remnant {
  std::optional<VoxelBox> claim;  // Absent for the voxel's data.
  std::string value;              // Its entry's.
  AvatarId successor{};           // Who held the claim afterwards, if anyone.
};

struct SightedRemnant {
  VoxelPos place;
  Cause cause = Cause::player;
  AvatarId actor{};
  Remnant remnant;
};

// Record::items is a sequence of these.
void write_change(ByteWriter& writer, const Transfer& transfer);
void write_change(ByteWriter& writer, const Receipt& receipt);
void write_change(ByteWriter& writer, const Sighting& sighting);
void write_change(ByteWriter& writer, const SightedRemnant& sighted);
void write_change(ByteWriter& writer, const Holder& after);

struct ChangeVisitor {
  std::function<void(Transfer&)> transfer;
  std::function<void(Receipt&)> receipt;
  /// Most images are overtaken by a later one, so they are handed over undecoded.
  std::function<void(HolderId, Bytes image)> holder;
  std::function<void(Sighting&)> sighting = [](Sighting&) {};
  std::function<void(SightedRemnant&)> remnant = [](SightedRemnant&) {};
};
/// These two are false if the bytes are damaged.
[[nodiscard]] bool read_changes(Bytes items, const ChangeVisitor& visit);
[[nodiscard]] bool read_holder_image(Bytes image, Holder& holder);

}  // namespace worldhold
