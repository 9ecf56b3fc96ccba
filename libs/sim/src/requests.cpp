#include "requests.hpp"

namespace worldhold::sim {
namespace {
constexpr std::uint32_t request_deadline_seconds = 5;
}

void Requests::add(Request request) {
  request.deadline = objects_.context.tick + objects_.context.ticks_in(request_deadline_seconds);
  request.age = objects_.context.progress.time_ms;
  waiting_.push_back(std::move(request));
}

void Requests::tell_game(Handle actor, Happening happening, bool unordered) {
  if (referee_.game() != nullptr)
    add({.actor = avatar_of(actor), .action = std::move(happening), .unordered = unordered});
}

bool Requests::attempt(const Request& request) {
  objects_.recorder.make_room();
  Transaction transaction(objects_, request.actor);
  transaction.age = request.age;
  if (!Rules::changes_nothing(request.action)) transaction.refuse(answers_.refusing());
  const Rules::Answer answer = transaction.stopped() ? Rules::Answer::now : rules_.perform(request, transaction);
  transaction.secure();
  if (transaction.parked() && objects_.context.tick < request.deadline) return false;
  referee_.conclude(transaction);
  if (transaction.stopped() || answer == Rules::Answer::now) {
    answers_.now(request.asker, transaction.refusal(), transaction.reason());
  } else if (answer == Rules::Answer::once_saved) {
    answers_.once_saved(request.asker);
  }
  return true;
}

void Requests::recall(SessionId session, Commands& commands) {
  std::erase_if(waiting_, [&](const Request& request) {
    if (request.asker.session != session || request.asker.in_chat) return false;
    const std::uint32_t number = request.asker.number;
    if (const auto* edit = std::get_if<SetVoxel>(&request.action)) {
      commands.edits.push_back({session, number, edit->pos, edit->material, edit->brush});
    } else if (const auto* action = std::get_if<ItemAction>(&request.action)) {
      commands.items.push_back({session, number, *action});
    } else {
      const auto& act = std::get<happening::Acted>(std::get<Happening>(request.action));
      commands.acts.push_back({session, number, act.seen, act.look, act.name, act.arguments, act.mentions});
    }
    return true;
  });
}

void Requests::run() {
  // An actor's earlier request has the earlier deadline, so none is held up beyond its own.
  std::erase_if(waiting_, [&](const Request& request) {
    if (request.unordered) return attempt(request);
    if (!held_up_.contains(request.actor) && attempt(request)) return true;
    held_up_.insert(request.actor);
    return false;
  });
  if (!held_up_.empty()) held_up_.clear();
  objects_.recorder.seal();
}

}  // namespace worldhold::sim
