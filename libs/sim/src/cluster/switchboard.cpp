#include "switchboard.hpp"
#include <charconv>

namespace worldhold::sim {

namespace {

using Standing = Residents::Standing;

/// After this, requests for an avatar that cannot be reached are refused, so that they do not pile up.
constexpr std::uint32_t unreachable_seconds = 3;
/// Longer than a request may stay parked.
constexpr std::uint32_t doubt_seconds = 6;

}  // namespace

bool Switchboard::is_silent(NodeId server) const {
  return objects_.context.tick - lines.at(server).heard > objects_.context.ticks_in(unreachable_seconds);
}

void Switchboard::take_own(Commands& commands, Tidings& tidings) {
  for (Act& act : commands.acts) {
    for (const std::string& argument : act.arguments) {
      std::uint32_t id = 0;
      if (std::from_chars(argument.data(), argument.data() + argument.size(), id).ec != std::errc()) continue;
      act.mentions.emplace_back(EntityId{id}, value_of(residents_.handle_at(EntityId{id})));
    }
  }
  for (const Join& join : commands.joins) sessions_.insert(join.session);
  copy_to_end(tidings.left, commands.leaves);
  for (const SessionId session : commands.leaves) {
    sessions_.erase(session);
    joining_.erase(session);
    unanswered_.erase(session);
    std::erase_if(postponed_.joins, [session](const Join& join) { return join.session == session; });
    std::erase_if(commands.joins, [session](const Join& join) { return join.session == session; });
  }
}

void Switchboard::route_joins(Commands& commands) {
  std::erase_if(commands.joins, [&](const Join& join) {
    if (tag_of(join.session) != tag_of(self_)) return false;
    const NodeId host = atlas_.host_for(value_of(join.session));
    if (host == self_) return false;
    if (!lines.contains(host) || commands.crowded) {
      postponed_.joins.push_back(join);
    } else {
      lines.at(host).out.commands.joins.push_back(join);
      joining_[join.session] = {join, host};
    }
    return true;
  });
}

void Switchboard::route_steering(std::vector<Steer>& steering) {
  std::erase_if(steering, [&](const Steer& steer) {
    const Residents::Resident& resident = residents_[steer.entity];
    if (resident.standing != Standing::elsewhere) return false;
    if (const auto line = lines.find(resident.host); line != lines.end() && !is_silent(resident.host))
      line->second.out.commands.steering.push_back(steer);
    return true;
  });
}

template <class Command>
void Switchboard::route(std::vector<Command> Commands::*list, Commands& commands) {
  Context& context = objects_.context;
  std::erase_if(commands.*list, [&](Command& command) {
    const Player* player = objects_.crowd.player_of(command.session);
    if constexpr (requires { command.request; }) {
      if (player == nullptr) context.news.outcomes.push_back({command.session, command.request, Refusal::timed_out});
    }
    if (player == nullptr || objects_.crowd.hosts(*player)) return player == nullptr;
    const Residents::Resident& resident = residents_[objects_.crowd.entity_of(*player)];
    const auto line = lines.find(resident.host);
    const bool is_lost = line != lines.end() ? is_silent(resident.host)
                                             : context.tick - resident.since > context.ticks_in(unreachable_seconds);
    if constexpr (requires { command.request; }) {
      if (is_lost) context.news.outcomes.push_back({command.session, command.request, Refusal::timed_out});
      if (!is_lost && line != lines.end() && resident.edge == self_)
        unanswered_[command.session].push_back({command.request, resident.host});
    }
    if (is_lost) return true;
    if constexpr (std::is_same_v<Command, UseItems>) {
      if (line != lines.end()) line->second.out.partners.push_back(residents_.handle_at(command.action.partner));
    }
    ((line != lines.end() ? line->second.out.commands : postponed_).*list).push_back(std::move(command));
    return true;
  });
}

void Switchboard::route(Commands& commands) {
  route_steering(commands.steering);
  // Those that have waited go first.
  const auto revive = [&](auto list) {
    move_to_end(postponed_.*list, commands.*list);
    std::swap(postponed_.*list, commands.*list);
  };
  revive(&Commands::joins);
  route_joins(commands);
  const auto route_all = [&](auto... lists) { ((revive(lists), route(lists, commands)), ...); };
  route_all(&Commands::edits, &Commands::items, &Commands::acts, &Commands::chat, &Commands::paths);
}

template <class Event>
void Switchboard::sort_out(std::vector<Event> Frame::*list, SessionId Event::*reader) {
  std::erase_if(objects_.context.news.*list, [&](Event& event) {
    if (event.*reader == SessionId{} || tag_of(event.*reader) == tag_of(self_)) return false;
    const auto line = lines.find(atlas_.edge_of(event.*reader));
    if (line == lines.end()) return true;
    if constexpr (std::is_same_v<Event, Private<TradeView>>)
      line->second.trade_partners.push_back(residents_.handle_at(event.view.partner));
    (line->second.out.events.*list).push_back(std::move(event));
    return true;
  });
}

void Switchboard::sort_out(Tidings& tidings) {
  sort_out(&Frame::waiting, &Private<std::uint32_t>::session);
  sort_out(&Frame::ended, &Ended::session);
  sort_out(&Frame::inventories, &Private<InventoryView>::session);
  sort_out(&Frame::trades, &Private<TradeView>::session);
  sort_out(&Frame::containers, &Private<ContainerView>::session);
  sort_out(&Frame::outcomes, &Outcome::session);
  sort_out(&Frame::jobs, &Private<PathJob>::session);
  sort_out(&Frame::chat, &Said::to);
  sort_out(&Frame::notices, &Notice::to);
  const Frame& news = objects_.context.news;
  for (; chat_sorted_ < news.chat.size(); ++chat_sorted_) {
    if (news.chat[chat_sorted_].to == SessionId{}) tidings.events.chat.push_back(news.chat[chat_sorted_]);
  }
  for (; notices_sorted_ < news.notices.size(); ++notices_sorted_) {
    if (news.notices[notices_sorted_].to == SessionId{})
      tidings.events.notices.push_back(news.notices[notices_sorted_]);
  }
}

void Switchboard::hear(Aside& aside) {
  constexpr EntityId nobody{UINT32_MAX};
  const Tick now = objects_.context.tick;
  auto partner = aside.partners.begin();
  for (UseItems& use : aside.commands.items) use.action.partner = residents_.find(*partner++).value_or(nobody);
  for (Private<TradeView>& trade : aside.events.trades)
    trade.view.partner = residents_.find(*partner++).value_or(EntityId{});
  for (Act& act : aside.commands.acts) act.seen = now - std::min(now, aside.tick - std::min(act.seen, aside.tick));
  for (Steer& steer : aside.commands.steering) steer.entity = objects_.crowd.entity_of(steer.session).value_or(nobody);
  pending.take(aside.commands);
  heard_.append_events(aside.events);
  copy_to_end(heard_.waiting, aside.events.waiting);
}

void Switchboard::give_up_requests(SessionId session) {
  if (auto* requests = find_in(unanswered_, session)) {
    for (Unanswered& request : *requests) request.overdue_at = 0;
  }
  doubts_until_ = std::max(doubts_until_, objects_.context.tick + 1);
}

void Switchboard::give_up_overdue() {
  for (const auto& [session, requests] : unanswered_) {
    for (const Unanswered& each : requests) {
      if (each.overdue_at <= objects_.context.tick)
        heard_.outcomes.push_back({session, each.request, Refusal::unknown_outcome});
    }
  }
}

void Switchboard::bury(NodeId server) {
  lines.erase(server);
  std::erase_if(pending.joins, [server](const Join& join) { return tag_of(join.session) == tag_of(server); });
  // One that was sent elsewhere may have been passed on to it.
  doubts_until_ = objects_.context.tick + objects_.context.ticks_in(doubt_seconds);
  for (auto requests = unanswered_.begin(); requests != unanswered_.end(); ++requests) {
    for (Unanswered& request : requests.value())
      request.overdue_at = request.sent_to == server ? 0 : std::min(request.overdue_at, doubts_until_);
  }
  for (auto join = joining_.begin(); join != joining_.end();) {
    const bool is_lost = join->second.second == server;
    if (is_lost && objects_.crowd.player_of(join->first) == nullptr) postponed_.joins.push_back(join->second.first);
    join = is_lost ? joining_.erase(join) : std::next(join);
  }
}

void Switchboard::finish(Frame& news) {
  if (objects_.context.tick <= doubts_until_) give_up_overdue();
  // Only the first word on a request counts.
  const auto settle = [this](const Outcome& outcome) {
    auto* requests = find_in(unanswered_, outcome.session);
    return requests != nullptr &&
           std::erase_if(*requests, [&](const auto& each) { return each.request == outcome.request; }) != 0;
  };
  for (const Outcome& outcome : news.outcomes) settle(outcome);
  std::erase_if(heard_.outcomes, [&](const Outcome& outcome) {
    return !settle(outcome) && outcome.refusal == Refusal::unknown_outcome;
  });
  news.append_events(heard_);
  copy_to_end(news.waiting, heard_.waiting);
  heard_.clear();
  chat_sorted_ = notices_sorted_ = 0;
  if (joining_.empty()) return;
  for (const Joined& joined : news.joined) joining_.erase(joined.session);
}

}  // namespace worldhold::sim
