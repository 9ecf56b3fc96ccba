#pragma once

#include <array>

#include <span>
#include "entity_ids.hpp"
#include "land.hpp"
#include "sight.hpp"
#include "trails.hpp"

namespace worldhold::sim {

inline constexpr const char* taken_over = "you have signed in somewhere else";

/// What an online avatar has beside its body. Movement does not touch it.
struct Player {
  SessionId session{};
  std::string name;
  StoredAvatar stored;  // As last saved.
  Role role = Role::player;
  AccountId account{};
  Allowance edits, item_uses, acts, chat;
  bool unsaved = false;  // `stored` has newer fields than were saved.
};

struct QueuedInput {
  std::uint32_t sequence;
  Input input;
};

/// Where an avatar's movement has got to, for the server that goes on with it.
struct Stride {
  std::uint8_t credit = 0;
  Input last;
  std::vector<QueuedInput> inputs;
};

/// The online avatars, and their movement. In a cluster it also has copies of those that other servers move.
class Crowd {
 public:
  Crowd(Context& context, Land& land, EntityIds& ids, Trails& trails)
      : context_(context), land_(land), ids_(ids), trails_(trails), mover_(context.options.motion) {}

  /// False when no entity id is free.
  [[nodiscard]] bool add(Player player, const Position& feet);
  [[nodiscard]] bool add_copy(Player player, const EntityState& state);
  void move_copy(EntityId entity, const EntityState& state);
  /// Turns an avatar into a copy, and back.
  Stride let_go(EntityId entity);
  void take_up(EntityId entity, Tick ticks_missed);
  /// Ahead of any input that has come since.
  void resume(EntityId entity, const Stride& stride);
  bool hosts(const Player& player) const { return static_cast<std::size_t>(&player - players_.data()) < hosted_; }

  /// Saves the avatar, and returns what was saved. The session is online.
  StoredAvatar remove(SessionId session);

  void steer(const Steer& steer);
  void move_all();
  void save_all();

  /// Null when the session is not online. Good until the next add or remove.
  Player* player_of(SessionId session);
  Player* player_of(AvatarId avatar);
  Player* player_of(EntityId entity);
  EntityId entity_of(const Player& player) const { return states_[&player - players_.data()].entity; }
  std::optional<EntityId> entity_of(SessionId session) const {
    const EntityId* entity = find_in(sessions_, session);
    return entity == nullptr ? std::nullopt : std::optional(*entity);
  }
  const Body& body_of(const Player& player) const { return states_[&player - players_.data()].body; }
  /// These two take an online avatar.
  EntityState& state_of(EntityId entity) { return states_[index_of_entity_[value_of(entity)]]; }
  Input input_of(EntityId entity) const { return steering_[index_of_entity_[value_of(entity)]].last; }
  /// The voxels that held the player's eye, while the target was in reach, at any time that a request arriving now
  /// may have been made. The likeliest comes first.
  Eyes eyes_on(const Player& player, VoxelPos target);
  const std::vector<Player>& players() const { return players_; }
  /// Without the copies, which come last.
  std::span<const EntityState> states() const { return std::span(states_).first(hosted_); }
  const std::vector<EntityState>& all_states() const { return states_; }
  /// For the frame: all that are moved here, and the copies that have changed since the last call.
  void list(std::vector<EntityState>& states);

 private:
  static constexpr std::uint8_t queue_size = 16;

  struct alignas(64) Steering {
    void drop_oldest() {
      --queued;
      oldest = queued == 0 ? 0 : (oldest + 1) % queue_size;  // An idle queue stays in the first cache line.
    }

    SessionId session{};
    std::uint8_t oldest = 0, queued = 0;
    std::uint8_t credit = 0;  // Steps that the avatar is owed. Each tick adds one, and each step takes one.
    std::uint8_t silent_ticks = 0;
    Input last;
    bool at_rest = false;
    std::uint32_t newest = 0;
    std::array<QueuedInput, queue_size> queue{};
  };

  void swap_places(std::size_t one, std::size_t other);
  void list_copy(std::size_t index);
  void follow_inputs(Steering& steering, EntityState& state);
  void drift(Steering& steering, EntityState& state, bool look_again);
  void load_ahead(const Body& body);
  void save(std::size_t index);

  Context& context_;
  Land& land_;
  EntityIds& ids_;
  Trails& trails_;
  const Mover mover_;
  // Three lists with one index.
  std::vector<EntityState> states_;
  std::vector<Steering> steering_;
  std::vector<Player> players_;
  std::size_t hosted_ = 0;
  std::vector<EntityId> changed_copies_;
  std::vector<bool> listed_;  // By entity: it is among those.
  std::vector<std::uint32_t> index_of_entity_;
  HashMap<SessionId, EntityId> sessions_;
  HashMap<AvatarId, EntityId> avatars_;
};

}  // namespace worldhold::sim
