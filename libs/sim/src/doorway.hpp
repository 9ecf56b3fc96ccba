#pragma once

#include <deque>
#include "requests.hpp"

namespace worldhold::sim {

/// Takes sessions from their Join into the crowd, and out again.
class Doorway {
 public:
  Doorway(const Objects& objects, const Generator& generator, Trades& trades, Requests& requests)
      : context_(objects.context),
        generator_(generator),
        land_(objects.land),
        vault_(objects.vault),
        crowd_(objects.crowd),
        population_(objects.population),
        tenure_(objects.tenure),
        trades_(trades),
        requests_(requests) {}

  /// While the server is full or `crowded`, newcomers queue. One that takes an avatar over does not.
  void join(std::vector<Join>& joins, bool crowded);
  std::size_t queued() const { return queued_.size(); }
  void receive(LoadedAvatar& loaded);
  /// Lets in those whose avatar and ground have come.
  void admit();
  /// Harmless for a session that has gone already.
  void leave(SessionId session);
  void end(SessionId session, std::string reason);
  void end(AvatarId avatar, const std::string& reason);
  void set_role(AvatarId avatar, Role role);
  /// Drops the sessions of a server that has gone, unless they are in the crowd.
  void turn_away(NodeId edge);
  void end_all(const std::string& reason);

 private:
  struct Arrival {
    SessionId session{};
    Identity who;
    Tick deadline = 0;
    std::optional<StoredAvatar> avatar;
    std::optional<Role> role;
    Age age = 0;
    bool fetched = false, gone = false;
  };

  Arrival* arrival_of(SessionId session);
  bool has_room() const { return crowd_.states().size() + arriving_as_.size() < context_.options.players_max; }
  void let_in(Join& join);
  /// Takes the avatar from its earlier session, or sends for it.
  void fetch(Arrival& arrival);
  void move_queue(bool crowded);
  StoredAvatar take_out(const Player& player);
  void try_to_admit(Arrival& arrival);
  /// nullopt while chunks are on their way.
  std::optional<VoxelPos> free_ground(SpawnOffset offset);
  std::optional<VoxelPos> top_of_column(VoxelPos ground);

  Context& context_;
  const Generator generator_;
  Land& land_;
  Vault& vault_;
  Crowd& crowd_;
  Population& population_;
  Tenure& tenure_;
  Trades& trades_;
  Requests& requests_;
  std::deque<Join> queue_;
  HashSet<SessionId> queued_;  // Those of the queue that have not left.
  std::vector<Arrival> arrivals_;
  HashMap<SessionId, std::size_t> index_of_session_;
  HashMap<AvatarId, SessionId> arriving_as_;
};

}  // namespace worldhold::sim
