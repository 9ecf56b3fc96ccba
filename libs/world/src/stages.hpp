#pragma once

#include <map>

#include "environment.hpp"
#include "file.hpp"
#include "patches.hpp"

namespace worldhold::world {

/// The patches of imports and fills, one file each, from their first batch until the chunk store has them. Any thread.
class Stages {
 public:
  Stages(std::filesystem::path folder, Environment& environment)
      : folder_(std::move(folder)), environment_(environment) {}

  [[nodiscard]] Result<std::uint64_t> begin();
  /// An error drops the stage.
  [[nodiscard]] Result<void> add(std::uint64_t stage, Bytes batch);
  /// Makes it durable, and takes no more batches. From here on, only remove() ends it.
  [[nodiscard]] Result<void> seal(std::uint64_t stage);
  /// Reads a sealed stage, in order.
  [[nodiscard]] Result<void> read(std::uint64_t stage, const VisitPatch& visit) const;
  void remove(std::uint64_t stage) const;

  /// These two end only stages that are not sealed.
  void drop(std::uint64_t stage);
  void drop_abandoned();
  /// For when the journal holds no publication that the chunk store lacks.
  void remove_all();

 private:
  struct Unsealed {
    File file;
    std::int64_t used_ms;
  };

  std::filesystem::path path_of(std::uint64_t stage) const;
  [[nodiscard]] Result<void> append(std::uint64_t stage, Bytes batch, bool last);

  const std::filesystem::path folder_;
  Environment& environment_;
  std::mutex mutex_;
  std::map<std::uint64_t, Unsealed> unsealed_;
};

}  // namespace worldhold::world
