#include "worldhold/sim/simulation.hpp"
#include "parts.hpp"
#include "worldhold/model/lists.hpp"

namespace worldhold {

using sim::Call;

Simulation::Simulation(const SimulationOptions& options, const Generator& generator, MaterialTable materials,
                       std::vector<Entry> entries)
    // They may take 512 MB, so they are copied only for a tape.
    : parts_(std::make_unique<Parts>(options, generator, std::move(materials),
                                     options.recording ? entries : std::exchange(entries, {}))) {
  parts_->tape.note(Call::start, options, generator.settings(), parts_->context.materials.all(), entries);
}

Simulation::~Simulation() = default;

void Simulation::receive(Inbox& inbox) {
  Parts& parts = *parts_;
  parts.tape.note(Call::receive, inbox);
  parts.context.progress = inbox.progress;
  for (LoadedChunk& chunk : inbox.chunks) parts.land.receive(chunk);
  for (LoadedAvatar& avatar : inbox.avatars) parts.doorway.receive(avatar);
  for (LoadedHolder& holder : inbox.holders) parts.vault.receive(holder);
  if (parts.border) parts.border->receive(inbox.cluster, inbox.chunks);
  clear_all(inbox.chunks, inbox.avatars, inbox.holders);
  parts.land.finish_replacing();
  parts.answers.report_saved();
}

void Simulation::Parts::move(Commands& commands) {
  for (const Steer& steer : commands.steering) crowd.steer(steer);
  crowd.move_all();
  for (PathFound& found : commands.paths) paths.receive(found);
  mechanics.move_all();
  for (const happening::Contact& contact : mechanics.contacts)
    requests.tell_game(population[*population.find(contact.entity)].owner, contact, true);
  mechanics.contacts.clear();
}

void Simulation::Parts::transact(Commands& commands) {
  referee.begin_tick();
  for (const EditVoxel& edit : commands.edits) intake.take(edit);
  for (UseItems& use : commands.items) intake.take(use);
  for (Act& act : commands.acts) intake.take(act);
  for (Say& say : commands.chat) intake.take(say);
  for (const WebReply& reply : commands.replies) requests.tell_game(handle_of(reply.actor), reply, true);
  clockwork.run();
  requests.run();
  for (Errand& errand : due.errands) answers.once_saved(std::move(errand));
  for (Ended& kick : due.kicks) doorway.end(kick.session, std::move(kick.reason));
  clear_all(due.errands, due.kicks);
}

void Simulation::Parts::tidy() {
  vault.forget_unreadable();
  const bool is_due = context.tick % context.ticks_in(2) == 0;
  if (is_due || (land.has_given_back() && context.tick % 4 == 0)) land.evict();
  if (!is_due) return;
  vault.evict();
  trades.cancel_idle();
}

void Simulation::tick(Commands& commands, Frame& frame) {
  parts_->tape.note(Call::tick, commands);
  step(commands);
  finish(frame);
  parts_->tape.digest(frame, parts_->context.outbox.records.bytes);
  parts_->tape.note(Call::hash, parts_->tape.hash());
}

void Simulation::forward(Commands& commands) { parts_->border->forward(commands); }

void Simulation::step(Commands& commands) {
  Parts& parts = *parts_;
  sim::Context& context = parts.context;
  ++context.tick;
  if (parts.border) parts.border->begin_step(commands);
  parts.doorway.join(commands.joins, commands.crowded);
  // In a cluster its clients are to try another server, which they would not after being sent away.
  if (context.progress.fenced && !parts.border) parts.doorway.end_all("another server has taken this world over");
  parts.move(commands);
  parts.transact(commands);
  for (const SessionId session : commands.leaves) parts.doorway.leave(session);
  parts.doorway.admit();
  parts.tidy();
  parts.trades.report();
  commands.clear();
  if (parts.border) parts.border->end_step();
}

void Simulation::finish(Frame& frame) {
  Parts& parts = *parts_;
  sim::Context& context = parts.context;
  context.news.stored = context.progress.chunks_stored;
  if (parts.border) parts.border->finish();
  if (parts.population.active()) {
    for (const ChunkChange& change : context.news.changes) parts.mechanics.stir({change.pos, change.pos});
    for (const ChunkBox& box : context.news.replaced) parts.mechanics.stir(box);
  }
  parts.announcer.announce();
  context.news.tick = context.tick;
  std::swap(frame, context.news);
  std::swap(frame.avatars, context.news.avatars);  // The one long list stays with its frame.
  parts.crowd.list(frame.avatars);
  context.news.clear();
}

std::uint32_t Simulation::reserve(std::vector<LockId> locks) {
  parts_->tenure.reserve(++parts_->last_ticket, std::move(locks));
  return parts_->last_ticket;
}

bool Simulation::knows_everyone() const { return parts_->border->knows_everyone(); }

bool Simulation::has_more_to_hand_over() const { return parts_->border->has_more_to_hand_over(); }

std::size_t Simulation::locks_missing(std::uint32_t ticket) const { return parts_->tenure.missing(ticket); }

void Simulation::end_reservation(std::uint32_t ticket, std::optional<ChunkBox> replaced) {
  parts_->border->end_reservation(ticket, replaced);
}

std::uint32_t Simulation::order(OperatorOrder order) {
  parts_->tape.note(Call::order, order);
  return parts_->enter(std::move(order), {});
}

std::uint32_t Simulation::order(Script script, Handle actor) {
  ensure(parts_->population.active() && !parts_->context.options.recording, "a script has a game, and is not recorded");
  return parts_->enter(std::move(script), actor);
}

std::uint32_t Simulation::order(std::shared_ptr<const RollbackStep> step, std::shared_ptr<RollbackTally> tally) {
  parts_->tape.note(Call::roll_back, *step);
  return parts_->enter(sim::RollBack{std::move(step), std::move(tally)}, {});
}

std::uint32_t Simulation::Parts::enter(sim::Action action, Handle actor) {
  if (++last_ticket == 0) ++last_ticket;
  requests.add({{SessionId{}, last_ticket}, avatar_of(actor), std::move(action)});
  return last_ticket;
}

std::optional<Refusal> Simulation::verdict(std::uint32_t ticket) {
  parts_->tape.note(Call::verdict, ticket);
  parts_->requests.run();
  parts_->vault.forget_unreadable();
  return parts_->answers.take_for_operator(ticket);
}

void Simulation::dismiss(AvatarId avatar, const std::string& reason) {
  parts_->tape.note(Call::dismiss, avatar, reason);
  parts_->doorway.end(avatar, reason);
}

void Simulation::set_role(AvatarId avatar, Role role) {
  parts_->tape.note(Call::set_role, avatar, role);
  parts_->doorway.set_role(avatar, role);
  if (parts_->border) parts_->border->set_role(avatar, role);
}

void Simulation::save_avatars() {
  parts_->tape.note(Call::save_avatars);
  parts_->crowd.save_all();
  parts_->clockwork.save_entities();
  parts_->recorder.seal();
}

void Simulation::tell(AvatarId avatar, const std::string& text) {
  parts_->tape.note(Call::tell, avatar, text);
  if (const sim::Player* player = parts_->crowd.player_of(avatar))
    parts_->context.news.chat.push_back({"", text, player->session});
}

std::optional<Simulation::Whereabouts> Simulation::find(AvatarId avatar) const {
  const sim::Player* player = parts_->crowd.player_of(avatar);
  if (player == nullptr) return std::nullopt;
  return Whereabouts{parts_->crowd.body_of(*player).feet,
                     parts_->border ? parts_->border->host_of(parts_->crowd.entity_of(*player)) : NodeId{}};
}

std::vector<std::pair<std::string, Position>> Simulation::everyone(std::size_t most) const {
  std::vector<std::pair<std::string, Position>> all;
  const std::span players = parts_->crowd.players();
  for (const sim::Player& player : players.first(std::min(most, players.size())))
    all.emplace_back(player.name, parts_->crowd.body_of(player).feet);
  return all;
}

void Simulation::shed() {
  parts_->context.news.clear();
  parts_->land.evict(true);
}

Outbox& Simulation::outbox() { return parts_->context.outbox; }
const MaterialTable& Simulation::materials() const { return parts_->context.materials; }
std::uint64_t Simulation::world_hash() const { return parts_->tape.hash(); }

SimulationStats Simulation::stats() const {
  const Parts& parts = *parts_;
  const sim::Answers& answers = parts.answers;
  return {parts.crowd.states().size(), parts.land.size(),
          parts.vault.size(),          answers.saved(),
          answers.refused(),           answers.refusing(),
          parts.doorway.queued(),      parts.population.thing_count(),
          parts.paths.counts(),        parts.border ? parts.border->hand_overs() : HandOverCounts{},
          parts.tenure.size()};
}

GameCosts Simulation::costs() const {
  const Game* game = parts_->referee.game();
  return game == nullptr
             ? GameCosts()
             : GameCosts{game->costs(), parts_->referee.costliest_owners(20), parts_->referee.costliest_places(20)};
}

}  // namespace worldhold
