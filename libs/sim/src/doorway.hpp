#pragma once

#include "requests.hpp"

namespace worldhold::sim {

/// Takes sessions from their Join into the crowd, and out again.
class Doorway {
 public:
  Doorway(const Objects& objects, const Generator& generator, Crowd& crowd, Trades& trades, Requests& requests)
      : context_(objects.context),
        generator_(generator),
        land_(objects.land),
        vault_(objects.vault),
        crowd_(crowd),
        trades_(trades),
        requests_(requests) {}

  void join(Join& join);
  void receive(LoadedAvatar& loaded);
  /// Lets in those whose avatar and ground have come.
  void admit();
  /// Harmless for a session that has gone already.
  void leave(SessionId session);
  void end(SessionId session, std::string reason);
  void end(AvatarId avatar, const std::string& reason);
  void set_role(AvatarId avatar, Role role);
  void end_all(const std::string& reason);

 private:
  struct Arrival {
    SessionId session{};
    Identity who;
    Tick deadline = 0;
    std::optional<StoredAvatar> avatar;
    std::optional<Role> role;
    bool gone = false;
  };

  Arrival* arrival_of(SessionId session);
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
  Trades& trades_;
  Requests& requests_;
  std::vector<Arrival> arrivals_;
  HashMap<SessionId, std::size_t> index_of_session_;
  HashMap<AvatarId, SessionId> arriving_as_;
};

}  // namespace worldhold::sim
