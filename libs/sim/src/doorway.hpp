#pragma once

#include "crowd.hpp"

namespace worldhold::sim {

/// Takes sessions from their Join into the crowd, and out again.
class Doorway {
 public:
  Doorway(Context& context, const Generator& generator, Land& land, Crowd& crowd)
      : context_(context), generator_(generator), land_(land), crowd_(crowd) {}

  void join(Join& join);
  void receive(LoadedAvatar& loaded);
  /// Lets in those whose avatar and ground have come.
  void admit();
  /// Harmless for a session that has gone already.
  void leave(SessionId session);
  void end(SessionId session, std::string reason);
  void end_all(const std::string& reason);

 private:
  struct Arrival {
    SessionId session{};
    Identity who;
    Tick deadline = 0;
    std::optional<StoredAvatar> avatar;
    bool gone = false;
  };

  Arrival* arrival_of(SessionId session);
  void try_to_admit(Arrival& arrival);
  /// nullopt while chunks are on their way.
  std::optional<VoxelPos> free_ground(SpawnOffset offset);
  std::optional<VoxelPos> top_of_column(VoxelPos ground);

  Context& context_;
  const Generator generator_;
  Land& land_;
  Crowd& crowd_;
  std::vector<Arrival> arrivals_;
  HashMap<SessionId, std::size_t> index_of_session_;
  HashMap<AvatarId, SessionId> arriving_as_;
};

}  // namespace worldhold::sim
