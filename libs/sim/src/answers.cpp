#include "answers.hpp"
#include "worldhold/model/text.hpp"

namespace worldhold::sim {
namespace {
constexpr std::uint32_t commit_patience_seconds = 10;
}

void Answers::now(Asker asker, Refusal refusal, std::string reason) {
  // What ails the rules is for the log.
  if (refusal != Refusal::by_rules || reason.size() > chat_bytes_max || !is_plain_text(reason)) reason.clear();
  if (asker.in_chat) {
    if (refusal != Refusal::none)
      context_.news.chat.push_back(
          {"", reason.empty() ? std::string(describe(refusal)) : std::move(reason), asker.session});
  } else if (asker.session != SessionId{}) {
    refused_ += refusal == Refusal::none ? 0 : 1;
    context_.news.outcomes.push_back({asker.session, asker.number, refusal, std::move(reason)});
  } else if (asker.number != 0) {
    for_operator_[asker.number] = refusal;
  }
}

void Answers::once_saved(Asker asker) {
  if (asker.session == SessionId{} || asker.in_chat) return now(asker, Refusal::none);
  uncommitted_.push_back({asker, recorder_.latest_record(), context_.tick});
}

void Answers::report_saved() {
  auto next = uncommitted_.begin();
  for (; next != uncommitted_.end() && next->record <= context_.progress.committed; ++next, ++saved_) {
    now(next->asker, Refusal::none);
  }
  uncommitted_.erase(uncommitted_.begin(), next);
  for (; !errands_.empty() && errands_.front().first <= context_.progress.committed; errands_.pop_front()) {
    context_.news.errands.push_back(std::move(errands_.front().second));
  }
}

std::optional<Refusal> Answers::take_for_operator(std::uint32_t number) {
  const auto answer = for_operator_.extract(number);
  return answer ? std::optional(answer.mapped()) : std::nullopt;
}

Refusal Answers::refusing() const {
  if (context_.progress.refusing != Refusal::none) return context_.progress.refusing;
  // A disk or a database that hangs reports no error.
  const bool overdue =
      !uncommitted_.empty() && context_.tick - uncommitted_.front().tick > context_.ticks_in(commit_patience_seconds);
  return overdue ? Refusal::storage_behind : Refusal::none;
}

}  // namespace worldhold::sim
