#pragma once

#include "rules.hpp"

namespace worldhold::sim {

/// Runs requests as transactions, oldest first and each actor's in order, and sees that each is answered exactly once.
class Requests {
 public:
  Requests(const Objects& objects, Rules& rules, Referee& referee, Answers& answers)
      : objects_(objects), rules_(rules), referee_(referee), answers_(answers) {}

  void add(Request request);
  /// For the game's handler, if there is a game. A player's own comings and goings keep their place among its requests.
  void tell_game(Handle actor, Happening happening, bool unordered);
  /// Turns the session's waiting requests back into commands, to follow its avatar to another server.
  void recall(SessionId session, Commands& commands);
  /// Runs all that wait, and seals the record.
  void run();

 private:
  /// False: it is parked.
  bool attempt(const Request& request);

  const Objects& objects_;
  Rules& rules_;
  Referee& referee_;
  Answers& answers_;
  std::vector<Request> waiting_;
  HashSet<AvatarId> held_up_;
};

}  // namespace worldhold::sim
