#include "requests.hpp"

namespace worldhold::sim {
namespace {

constexpr std::uint32_t request_deadline_seconds = 5;
constexpr std::uint32_t commit_patience_seconds = 10;

void perform(const SetVoxel& edit, Transaction& transaction) { transaction.set_voxel(edit.pos, edit.material); }

}  // namespace

void Requests::add(Request request) {
  request.deadline = context_.tick + context_.ticks_in(request_deadline_seconds);
  waiting_.push_back(request);
}

void Requests::answer(SessionId session, std::uint32_t number, Refusal refusal) {
  ++(refusal == Refusal::none ? saved_ : refused_);
  context_.news.outcomes.push_back({session, number, refusal});
}

Refusal Requests::refusing() const {
  if (context_.progress.refusing != Refusal::none) return context_.progress.refusing;
  // A disk or a database that hangs reports no error.
  const bool overdue =
      !uncommitted_.empty() && context_.tick - uncommitted_.front().tick > context_.ticks_in(commit_patience_seconds);
  return overdue ? Refusal::storage_behind : Refusal::none;
}

bool Requests::attempt(const Request& request) {
  const bool overdue = context_.tick >= request.deadline;
  Transaction transaction(objects_, request.actor, Cause::player);
  transaction.refuse(refusing());
  if (!transaction.stopped()) std::visit([&](const auto& action) { perform(action, transaction); }, request.action);
  if (transaction.parked() && !overdue) return false;
  if (transaction.stopped()) {
    answer(request.session, request.number, transaction.refusal());
  } else {
    transaction.commit();
    uncommitted_.push_back({request.session, request.number, context_.open_record(), context_.tick});
  }
  return true;
}

void Requests::run() {
  // An actor's earlier request has the earlier deadline, so none is held up beyond its own.
  std::erase_if(waiting_, [&](const Request& request) {
    if (!held_up_.contains(request.actor) && attempt(request)) return true;
    held_up_.insert(request.actor);
    return false;
  });
  if (!held_up_.empty()) held_up_.clear();
}

void Requests::report_saved() {
  auto next = uncommitted_.begin();
  for (; next != uncommitted_.end() && next->record <= context_.progress.committed; ++next) {
    answer(next->session, next->number, Refusal::none);
  }
  uncommitted_.erase(uncommitted_.begin(), next);
}

}  // namespace worldhold::sim
