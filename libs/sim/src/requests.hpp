#pragma once

#include <variant>

#include "transaction.hpp"

namespace worldhold::sim {

struct SetVoxel {
  VoxelPos pos;
  MaterialId material = 0;
};

/// What a request does. It may be run several times, since a transaction that parks is undone.
using Action = std::variant<SetVoxel>;

struct Request {
  SessionId session{};
  std::uint32_t number = 0;
  AvatarId actor{};
  Action action;
  Tick deadline = 0;
};

/// Runs requests as transactions, oldest first and each actor's in order, and answers each exactly once.
class Requests {
 public:
  explicit Requests(const Objects& objects) : objects_(objects), context_(objects.context) {}

  void add(Request request);
  void answer(SessionId session, std::uint32_t number, Refusal refusal);
  /// Runs all that wait. The caller then seals the record.
  void run();
  /// Answers those whose record has been committed.
  void report_saved();

  /// Why changes are refused just now, or none.
  Refusal refusing() const;
  std::uint64_t saved() const { return saved_; }
  std::uint64_t refused() const { return refused_; }

 private:
  struct Uncommitted {
    SessionId session;
    std::uint32_t number;
    JournalPosition record;
    Tick tick;
  };

  /// False: it is parked.
  bool attempt(const Request& request);

  const Objects& objects_;
  Context& context_;
  std::vector<Request> waiting_;
  std::vector<Uncommitted> uncommitted_;
  HashSet<AvatarId> held_up_;
  std::uint64_t saved_ = 0, refused_ = 0;
};

}  // namespace worldhold::sim
