#pragma once

#include "../doorway.hpp"
#include "edit_relay.hpp"
#include "handover.hpp"
#include "moves.hpp"

namespace worldhold::sim {

/// A simulation's dealings with the rest of its cluster.
class Border {
 public:
  Border(const Objects& objects, Trails& trails, Doorway& doorway, Requests& requests, Trades& trades)
      : objects_(objects),
        doorway_(doorway),
        requests_(requests),
        residents_(objects, trails, atlas_),
        handover_(objects, residents_, atlas_, switchboard_, requests, trades) {}

  /// After the inbox's chunks, whose requests these are.
  void receive(ClusterInbox& inbox, std::span<const LoadedChunk> chunks);

  // In the order of a tick.
  void forward(Commands& commands);
  void begin_step(Commands& commands);
  void end_step();
  /// Before the frame's entities are announced.
  void finish();

  void game_installed();
  void set_role(AvatarId avatar, Role role) { tidings_.roles.emplace_back(avatar, role); }
  void end_reservation(std::uint32_t ticket, std::optional<ChunkBox> replaced);
  NodeId host_of(EntityId id) { return residents_[id].host; }
  bool has_more_to_hand_over();
  bool knows_everyone() const;
  const HandOverCounts& hand_overs() const { return handover_.counts(); }

 private:
  struct Neighbour {
    bool is_command = false, is_new = true, has_spoken = false, has_called_roll = false, owed_roll_call = true;
    std::vector<std::optional<EntityId>> ids;  // This server's, by the neighbour's.
    HashSet<Region> occupied;
  };

  void take(ClusterView view);
  void bury(NodeId server);
  void take(const SharedEntry& shared);

  void read_letters();
  void read(NodeId writer, Tidings& tidings);
  void read(NodeId writer, Aside& aside);
  void meet(NodeId writer, std::span<const Traveller> travellers);
  void end(SessionId session);
  void write(NodeId reader, const Buffer& tidings, std::vector<Buffer> passing);

  const Objects& objects_;
  Doorway& doorway_;
  Requests& requests_;
  Atlas atlas_{objects_.context};
  Residents residents_;
  Switchboard switchboard_{objects_, residents_, atlas_};
  Handover handover_;
  Moves moves_{objects_, residents_};
  EditRelay edits_{objects_};

  std::map<NodeId, Neighbour> neighbours_;
  std::vector<Letter> unread_;
  Tidings tidings_;
  std::vector<Region> occupied_;
  bool awaits_start_ = false;
};

}  // namespace worldhold::sim
