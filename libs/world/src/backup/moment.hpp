#pragma once

#include "../routes.hpp"
#include "archive.hpp"
#include "contents.hpp"

namespace worldhold::world {

/// A world as it was at one moment, with all that had been reported saved by then, while it goes on.
class Moment {
 public:
  static Result<Moment> take(const Services& world);
  /// In the order of their keys.
  [[nodiscard]] Result<void> read(const VisitRow& visit) const;

 private:
  Result<void> hold_databases(const Services& world);
  Result<void> read_chunks(const VisitRow& visit) const;
  Result<void> read_tables(const VisitRow& visit) const;
  sql::Connection& home() const { return *shards_.front().connection; }

  About about_;
  std::map<std::string, Buffer> files_;
  std::vector<players::Shards::Snapshot> shards_;
  // Absent in a cluster, where the home database holds both.
  std::optional<store::Snapshot> chunks_;
  std::unique_ptr<sql::Connection> history_;
};

}  // namespace worldhold::world
