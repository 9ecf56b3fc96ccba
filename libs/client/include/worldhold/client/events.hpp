#pragma once

#include <string>
#include <variant>

#include "worldhold/protocol/messages.hpp"

namespace worldhold::client {

/// The avatar is in the world, and Client::welcome() is set.
struct Entered {};

/// The session is over, and another try would be turned away or would throw out a newer login.
struct Dismissed {
  std::string reason;
};

/// With Refusal::none the edit is on the server's disk. Otherwise it has been taken back.
struct EditAnswered {
  protocol::Edit edit;
  Refusal refusal = Refusal::none;
};

/// The session ended before the answer. The world will show whether the edit was saved.
struct EditUnanswered {
  protocol::Edit edit;
};

/// Both are users' text: show them as text.
struct ChatLine {
  std::string name;
  std::string text;
};

/// WorldView::materials() has new entries or new traits.
struct MaterialsChanged {};

struct AssetsAnnounced {
  std::string url;
  Buffer public_key;
  std::uint64_t version = 0;
};

/// With Refusal::none it is done, and whatever it moved is on the server's disk. Otherwise nothing has moved.
struct ItemsAnswered {
  std::uint32_t request = 0;
  ItemVerb verb = ItemVerb::cancel;
  Refusal refusal = Refusal::none;
};

/// Client::belongings() has a new inventory, trade or container.
struct BelongingsChanged {};

using Event = std::variant<Entered, Dismissed, EditAnswered, EditUnanswered, ChatLine, MaterialsChanged,
                           AssetsAnnounced, ItemsAnswered, BelongingsChanged>;

}  // namespace worldhold::client
