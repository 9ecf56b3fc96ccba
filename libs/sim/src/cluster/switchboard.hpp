#pragma once

#include <map>
#include "residents.hpp"

namespace worldhold::sim {

/// Takes commands to the server that runs their avatar, and what is for one player back to its edge.
class Switchboard {
 public:
  Switchboard(const Objects& objects, Residents& residents, const Atlas& atlas)
      : objects_(objects), residents_(residents), atlas_(atlas), self_(objects.context.options.node) {}

  struct Line {
    Aside out;
    std::vector<Handle> trade_partners;
    Tick heard = 0;
  };
  std::map<NodeId, Line> lines;

  /// Its letters are coming in, so what is handed to it will not be left hanging.
  bool is_in_touch(NodeId server) const {
    return lines.contains(server) && objects_.context.tick - lines.at(server).heard <= objects_.context.ticks_in(1) / 4;
  }

  /// Of this server's own sessions.
  bool is_over(SessionId session) const { return !sessions_.contains(session); }
  /// For commands from this server's own clients, before they are routed.
  void take_own(Commands& commands, Tidings& tidings);
  /// Leaves those that are for this server, and adds any that have waited for it.
  void route(Commands& commands);
  /// Sorts the frame's news into what is for other servers, and for all. Call it as often as needed within a tick.
  void sort_out(Tidings& tidings);

  void hear(Aside& aside);
  void hear(Frame& for_all) { heard_.append_events(for_all); }
  /// For the next step.
  Commands pending;
  /// Asks again, or answers, for what this server's clients had sent there.
  void bury(NodeId server);
  /// The requests that the session has under way may have been lost with their server.
  void give_up_requests(SessionId session);

  /// Adds what other servers have sent for this one's clients.
  void finish(Frame& news);

 private:
  struct Unanswered {
    std::uint32_t request = 0;
    NodeId sent_to{};
    Tick overdue_at = UINT32_MAX;
  };

  template <class Command>
  void route(std::vector<Command> Commands::*list, Commands& commands);
  void give_up_overdue();
  void route_joins(Commands& commands);
  void route_steering(std::vector<Steer>& steering);
  bool is_silent(NodeId server) const;
  template <class Event>
  void sort_out(std::vector<Event> Frame::*list, SessionId Event::*reader);

  const Objects& objects_;
  Residents& residents_;
  const Atlas& atlas_;
  const NodeId self_;
  Commands postponed_;
  Frame heard_;
  std::size_t chat_sorted_ = 0, notices_sorted_ = 0;
  // Of this server's own sessions, and where they went.
  HashSet<SessionId> sessions_;
  HashMap<SessionId, std::pair<Join, NodeId>> joining_;
  HashMap<SessionId, std::vector<Unanswered>> unanswered_;
  Tick doubts_until_ = 0;
};

}  // namespace worldhold::sim
