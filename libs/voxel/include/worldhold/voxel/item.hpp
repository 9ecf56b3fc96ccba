#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "worldhold/base/ids.hpp"
#include "worldhold/voxel/coords.hpp"

// Items as both clients and the simulation speak of them.
namespace worldhold {

/// Lasts for good. 0 in a stack.
enum class ItemId : std::uint64_t {};

inline constexpr std::size_t item_kind_bytes_max = 64;
inline constexpr std::size_t item_data_bytes_max = 1024;
/// Of one stack. A double holds it exactly, so it is safe in JSON.
inline constexpr std::int64_t item_amount_max = 1'000'000'000'000'000;
inline constexpr std::size_t holder_slots_max = 128;
inline constexpr std::size_t request_items_max = 8;
/// The server knows an avatar's latest keys, so a client keeps no more than this many requests unanswered.
inline constexpr std::size_t recent_keys = 16;
inline constexpr std::uint64_t request_key_max = std::uint64_t{1} << 52;

/// A stack, which currency is too, or one unique item. In a request, a unique item's id is all that counts.
struct Item {
  std::string kind;
  std::int64_t amount = 1;
  ItemId id{};
  std::string data;  // A unique item's own text, which never changes.
  bool operator==(const Item&) const = default;
};

/// The numbers travel from clients, so new ones go at the end.
enum class ItemVerb : std::uint8_t {
  offer,     // Opens a trade with `partner` if need be, and makes `items` this side of it. Confirmations lapse.
  confirm,   // Agrees to give `items` for `expected`. Answered once the trade is saved, or has changed or ended.
  cancel,    // Ends the trade.
  look,      // Asks what the chest at `container` holds.
  deposit,   // Moves `items` into that chest,
  withdraw,  // or out of it.
  discard,   // Burns `items`.
};

/// Whether it can move items, and so carries a key.
constexpr bool is_keyed(ItemVerb verb) { return verb == ItemVerb::confirm || verb >= ItemVerb::deposit; }

struct ItemAction {
  ItemVerb verb = ItemVerb::cancel;
  /// For those that move items: above all that this avatar has used before, unless it is that request again. A repeat
  /// changes nothing, and is answered as saved.
  std::uint64_t key = 0;
  EntityId partner{};
  VoxelPos container;
  std::vector<Item> items, expected;
};

struct InventoryView {
  std::vector<Item> items;
  std::uint64_t next_key = 1;
};

struct TradeView {
  bool open = false;
  EntityId partner{};
  std::string partner_name;
  std::vector<Item> mine, theirs;
  bool i_confirmed = false, they_confirmed = false;
};

struct ContainerView {
  VoxelPos pos;
  std::vector<Item> items;
};

}  // namespace worldhold
