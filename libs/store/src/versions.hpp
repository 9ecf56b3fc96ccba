#pragma once

#include <list>

#include "reader_gate.hpp"
#include "view.hpp"

namespace worldhold::store {

/// Hands the current version to readers without a lock, and knows which older ones they still hold.
/// Any thread may read; one at a time may do the rest.
class Versions {
 public:
  [[nodiscard]] Result<bool> get(const View* view, Key key, Buffer& value) const {
    const ReaderGate::Pass pass(gate_);
    pass.count_as_reader();
    if (view != nullptr) return view->version->get(key, view->moment, value);
    return (*current_.load())->get(key, Pending::latest, value);
  }

  View view() const {
    const ReaderGate::Pass pass(gate_);
    pass.count_as_reader();
    const std::shared_ptr<const Version>& version = *current_.load();
    return {version, version->active->now()};
  }

  std::shared_ptr<Session> session() const {
    const ReaderGate::Pass pass(gate_);
    return (*current_.load())->session;
  }

  void publish(Version version) {
    owned_.push_back(std::make_shared<const Version>(std::move(version)));
    published_.push_back(owned_.back());
    current_ = &owned_.back();
  }

  bool had_readers() { return gate_.had_readers(); }
  /// From then on, an older version lives only as long as its views.
  void wait_for_readers() {
    gate_.wait_for_readers();
    owned_.erase(owned_.begin(), std::prev(owned_.end()));
    std::erase_if(published_, [](const auto& version) { return version.expired(); });
  }

  /// Whether some view may still read a retired segment.
  bool need(const Segment& segment) const {
    return std::ranges::any_of(published_, [&](const auto& published) {
      const auto version = published.lock();
      return version && version->saved.round < segment.retired_round &&
             round_of(segment.first_stamp) <= version->active_round;
    });
  }

 private:
  ReaderGate gate_;
  std::atomic<const std::shared_ptr<const Version>*> current_ = nullptr;
  std::list<std::shared_ptr<const Version>> owned_;
  std::vector<std::weak_ptr<const Version>> published_;
};

}  // namespace worldhold::store
