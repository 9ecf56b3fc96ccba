#pragma once

#include "session.hpp"

namespace worldhold::store {

/// Where readers look, newest first. It is replaced as a whole when a checkpoint begins and when it ends.
struct Version {
  std::shared_ptr<Session> session;
  std::shared_ptr<Pending> active;
  /// The round before, while its checkpoint is being made.
  std::shared_ptr<Pending> closed;
  Checkpoint saved;
  std::uint64_t active_round = 0;

  [[nodiscard]] Result<bool> get(Key key, Pending::Moment moment, Buffer& value) const;
  /// Reads and verifies the pages down to the key's. That one is left empty if there is none.
  [[nodiscard]] Result<void> read_leaf(Key key, Page& page) const;
};

/// Told of a range of keys about which the index knows nothing any more.
using LossVisitor = std::function<void(KeyRange, const Error&)>;

/// The store at one moment. It keeps alive all that it refers to.
struct View {
  std::shared_ptr<const Version> version;
  Pending::Moment moment = Pending::latest;

  /// The changes in the box that the pages lack, in key order.
  std::vector<Change> pending_in(const ChunkBox& box) const;
  /// The checkpoint's count and bytes of chunks, brought up to date.
  Totals chunk_totals() const;
  /// Each entry in the box, erasures too, in key order, until `visit` returns false.
  void walk(const ChunkBox& box, const std::function<bool(Change)>& visit, const LossVisitor& lost) const;
  /// The same in groups, each of which has been read ahead.
  void walk_ahead(const ChunkBox& box, const std::function<bool(Change)>& visit, const LossVisitor& lost) const;
};

/// Keeps the first error of a query that goes on past damage.
class FirstError {
 public:
  void keep(const Error& error);
  LossVisitor for_losses();
  [[nodiscard]] Result<void> result() const;

 private:
  std::optional<Error> first_;
};

Error loss_of(KeyRange range, const Error& cause);

[[nodiscard]] Result<void> visit_nearest(const View& view, ChunkPos centre, std::uint32_t radius,
                                         const ValueVisitor& visit);

}  // namespace worldhold::store
