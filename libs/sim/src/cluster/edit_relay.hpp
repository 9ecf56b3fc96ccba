#pragma once

#include <deque>
#include "../transaction.hpp"
#include "letters.hpp"

namespace worldhold::sim {

/// Tells the other servers of this one's edits once they are committed, so that a crash takes nothing back from them.
/// Brings theirs to this server's clients, and to its copies of their chunks, which the database runs behind.
class EditRelay {
 public:
  explicit EditRelay(const Objects& objects) : objects_(objects), told_(objects.context.last_record) {}

  void tell(Frame& events);
  JournalPosition told() const { return told_; }

  /// Takes the edits out of `events`.
  void hear(NodeId writer, Frame& events);
  /// Edits of that server up to `record` have gone unheard, so all is looked at again once the database has them.
  void missed(NodeId writer, JournalPosition record);
  /// The database has all of that server's edits, heard or not.
  void bury(NodeId writer);
  /// The database has other chunks there than before.
  void replaced(const ChunkBox& box);
  /// After Land::receive.
  void arrived(const ChunkRequest& request);

  /// An edge knows one journal, so the frame's changes are numbered anew.
  void finish(Frame& news);

 private:
  struct Change {
    NodeId writer{};
    ChunkChange change;
    std::vector<VoxelEdit> edits;
  };
  struct Source {
    JournalPosition stored = 0, missed = 0;
  };

  void take_own();
  void keep(NodeId writer, const ChunkChange& change, const Frame& frame);
  void catch_up(ChunkPos pos);
  static void add_to(Frame& frame, const Change& change);

  const Objects& objects_;
  std::map<NodeId, Source> sources_;
  JournalPosition told_;
  std::size_t own_taken_ = 0;
  std::deque<Change> untold_;

  // Changes are numbered from 1 as they come.
  std::deque<Change> recent_;
  std::uint64_t dropped_ = 0, stored_ = 0, framed_ = 0;
  HashMap<ChunkPos, std::vector<std::uint64_t>> by_chunk_;
  /// A load that was sent for up to this ticket may lack changes after this number.
  std::deque<std::pair<std::uint32_t, std::uint64_t>> loads_;
  std::uint32_t ticket_answered_ = 0;
  std::vector<ChunkBox> replaced_;
};

}  // namespace worldhold::sim
