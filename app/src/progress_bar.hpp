#pragma once

#include <string>

#include "worldhold/base/time.hpp"

namespace worldhold::app {

/// On standard error: a bar in a terminal, and otherwise a line every few seconds. One thread at a time.
class ProgressBar {
 public:
  explicit ProgressBar(std::string label);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { clear(); }

  /// `done` is from 0 to 1.
  void show(double done);
  /// Makes way for other messages.
  void clear();

 private:
  const std::string label_;
  const bool in_terminal_;
  bool drawn_ = false;
  Instant next_due_;
};

}  // namespace worldhold::app
