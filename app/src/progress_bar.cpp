#include "progress_bar.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <utility>

namespace worldhold::app {
namespace {
constexpr std::chrono::milliseconds bar_pause{100}, progress_line_pause{2000};
}

ProgressBar::ProgressBar(std::string label)
    : label_(std::move(label)),
      in_terminal_(isatty(STDERR_FILENO) == 1),
      next_due_(in_terminal_ ? Instant() : std::chrono::steady_clock::now() + progress_line_pause) {}

void ProgressBar::show(double done) {
  const Instant now = std::chrono::steady_clock::now();
  if (now < next_due_) return;
  next_due_ = now + (in_terminal_ ? bar_pause : progress_line_pause);
  const std::string bar(static_cast<std::size_t>(done * 40), '#');
  fmt::print(stderr, "{} [{:<40}] {:3.0f}%{}", label_, bar, done * 100, in_terminal_ ? '\r' : '\n');
  drawn_ = in_terminal_;
}

void ProgressBar::clear() {
  if (std::exchange(drawn_, false)) fmt::print(stderr, "\x1b[K");
}

}  // namespace worldhold::app
