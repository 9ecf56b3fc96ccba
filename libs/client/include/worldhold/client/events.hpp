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
  std::string reason;  // The game's own words, if it gave any.
};

/// The session or its server ended before the answer. The world will show whether the edit was saved.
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
  std::string reason;
};

/// Client::belongings() has a new inventory, trade or container.
struct BelongingsChanged {};

/// The server is full, and this is the player's place in its queue, from 1. Sent about once a second.
struct Queued {
  std::uint32_t place = 0;
};
/// With Refusal::none it is done, and whatever it changed is on the server's disk.
struct ActAnswered {
  std::uint32_t request = 0;
  std::optional<Refusal> refusal;  // Absent if the session or its server ended before the answer.
  std::string reason;
};
/// One of the game's own events.
struct Happened {
  std::string name, data;
  VoxelPos at;
};
/// An empty value: it has been taken away.
struct FactChanged {
  std::string key, value;
};
/// EntityView::types() is new.
struct TypesChanged {};

using Event =
    std::variant<Entered, Dismissed, EditAnswered, EditUnanswered, ChatLine, MaterialsChanged, AssetsAnnounced,
                 ItemsAnswered, BelongingsChanged, Queued, ActAnswered, Happened, FactChanged, TypesChanged>;

}  // namespace worldhold::client
