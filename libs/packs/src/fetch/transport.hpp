#pragma once

#include <memory>

#include "worldhold/assets/fetcher.hpp"

namespace worldhold::packs {

/// Brings the files of a published folder. One thread at a time, but for `wake`.
class Transport : public assets::Http {
 public:
  /// Waits until something has happened, at most for `timeout`, and reports it to the fetcher.
  virtual void poll(std::chrono::milliseconds timeout, assets::Fetcher& fetcher) = 0;
  /// Ends the current or next wait.
  virtual void wake() = 0;
};

/// For a URL or a path. It also puts the source into its one spelling, and suits the options to it.
[[nodiscard]] Result<std::unique_ptr<Transport>> open_transport(assets::FetchOptions& options);

}  // namespace worldhold::packs
