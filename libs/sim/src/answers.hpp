#pragma once

#include <map>

#include <deque>
#include "recorder.hpp"

namespace worldhold::sim {

/// Who waits for a request's end. Session 0 is the operator, and with number 0 nobody.
struct Asker {
  SessionId session{};
  std::uint32_t number = 0;
  bool in_chat = false;  // It hears only of a refusal, as a line of chat.
};

/// Tells askers how their requests have ended.
class Answers {
 public:
  Answers(Context& context, const Recorder& recorder) : context_(context), recorder_(recorder) {}

  /// With Refusal::none, for a request that has nothing to save.
  void now(Asker asker, Refusal refusal, std::string reason = {});
  /// Once all that has happened so far is committed. The operator hears at once, and waits for the commit itself.
  void once_saved(Asker asker);
  /// Likewise.
  void once_saved(Errand errand) { errands_.emplace_back(recorder_.latest_record(), std::move(errand)); }
  void report_saved();
  std::optional<Refusal> take_for_operator(std::uint32_t number);

  /// Why changes are refused just now, or none.
  Refusal refusing() const;
  std::uint64_t saved() const { return saved_; }
  std::uint64_t refused() const { return refused_; }

 private:
  struct Uncommitted {
    Asker asker;
    JournalPosition record;
    Tick tick;
  };

  Context& context_;
  const Recorder& recorder_;
  std::vector<Uncommitted> uncommitted_;
  std::deque<std::pair<JournalPosition, Errand>> errands_;
  std::map<std::uint32_t, Refusal> for_operator_;
  std::uint64_t saved_ = 0, refused_ = 0;
};

}  // namespace worldhold::sim
