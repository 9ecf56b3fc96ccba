#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "job_maker.hpp"
#include "worldhold/client/client.hpp"

namespace worldhold::sdk {

/// Decides which nodes of the octree to mesh, mesh again and drop. What is drawn is always its leaves: a node gives way
/// to all its children at once, and they to it. It costs nothing until next() is first called.
class MeshQueue {
 public:
  struct Job {
    NodePos node;
    Buffer data;        // Empty: drop the node's mesh.
    bool more = false;  // As in wh_mesh_job.
  };

  explicit MeshQueue(client::Client& client) : client_(client), world_(client.world()), jobs_(world_) {}

  void start(const protocol::Welcome& welcome);
  void materials_changed();
  void changed(NodePos node);
  /// What has been waiting for the server is looked at again.
  void retry() { may_retry_ = true; }
  void set_horizon(std::int32_t metres) { horizon_wanted_m_ = metres; }

  /// It needs a body. The job lasts until the next call.
  const Job* next(std::int32_t view_m);
  /// As wh_meshed_m.
  std::int32_t meshed_m() const;

 private:
  struct Slot {
    std::uint64_t drawn = 0;  // A hash of the job that the host has; 0 if it has none.
    bool split = false, queued = false, outdated = false;
    bool hidden = false;  // It is left out for being buried, or past the horizon.
  };
  struct View {
    std::int32_t chunks_m = 0, detail_m = 0, horizon_m = 0;
    bool operator==(const View&) const = default;
  };
  using Task = std::pair<std::int64_t, NodePos>;

  void look(std::int32_t view_m);
  void plant_roots();
  bool within(NodePos node, std::int64_t metres) const;
  bool should_split(NodePos node, bool is_split) const;
  bool is_hidden(NodePos node);
  bool is_ready(NodePos node);
  void enqueue(NodePos node);
  void outdate(NodePos node);

  /// These two are false if they have to wait for the server.
  bool attend(NodePos node);
  bool split(NodePos node);
  void draw(NodePos node);
  void drop_children(NodePos node);
  void undraw(NodePos node);

  client::Client& client_;
  client::WorldView& world_;
  JobMaker jobs_;
  std::int32_t horizon_wanted_m_ = 0;
  View view_;
  std::optional<client::Focus> focus_;
  HashMap<NodePos, Slot> slots_;
  std::vector<Task> tasks_;  // A heap.
  std::vector<NodePos> waiting_;
  bool may_retry_ = false;
  std::deque<Job> group_;
  Job given_;
};

}  // namespace worldhold::sdk
