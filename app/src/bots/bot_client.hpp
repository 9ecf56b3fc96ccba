#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "worldhold/client/client.hpp"

namespace worldhold::app::bots {

/// What a bot plays through: the whole client, or a light one that a single core can run thousands of.
class BotClient {
 public:
  virtual ~BotClient() = default;

  virtual bool receive(Bytes payload, Instant now) = 0;
  virtual std::size_t transmit(MutableBytes out, Instant now) = 0;
  virtual void steer(const Input& input) = 0;
  virtual bool edit(VoxelPos pos, MaterialId material) = 0;
  virtual bool use_items(ItemAction action) = 0;
  virtual const client::Belongings& belongings() const = 0;
  virtual std::optional<client::Event> poll_event() = 0;

  virtual const std::optional<protocol::Welcome>& welcome() const = 0;
  /// Null until the avatar is in the world.
  virtual const Body* body() const = 0;
  /// Whether it has been sent the touched chunks around it.
  virtual bool has_land() const = 0;
  /// Null for a light one.
  virtual client::Client* whole() = 0;
};

std::unique_ptr<BotClient> make_whole_client();

/// The server does the same work for it as for a whole client: it acks everything, and fetches the chunks in its range.
/// But it decodes no page or chunk, and predicts nothing.
std::unique_ptr<BotClient> make_light_client();

}  // namespace worldhold::app::bots
