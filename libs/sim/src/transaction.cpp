#include "transaction.hpp"
#include "keepsakes.hpp"
#include "worldhold/model/lists.hpp"

namespace worldhold::sim {

Transaction::~Transaction() {  // NOLINT(bugprone-exception-escape)
  Workbench& bench = objects_.bench;
  if (!committed_) {
    Recorder& recorder = objects_.recorder;
    for (auto& edits = recorder.edits; edits.size() > first_edit_; edits.pop_back()) {
      const auto& [chunk, edit] = edits.back();
      put(*chunk, edit, edit.after, edit.before);
    }
    for (auto& [resident, before] : bench.holders.all()) std::swap(resident->holder, before);
    for (auto entry = bench.entries.rbegin(); entry != bench.entries.rend(); ++entry)
      objects_.entries.set(entry->key, std::move(entry->value));
    Population& population = objects_.population;
    for (auto& [id, before] : bench.entities.all()) {
      std::swap(population[id], before);
      if (is_player(population[id].handle)) population.state(id) = population[id].state;
    }
    for (const auto& copy : bench.entities.all()) population.settle(copy.first);
    recorder.record.items.resize(first_item_byte_);
    recorder.transfers = first_transfer_;
    recorder.strokes.resize(first_stroke_);
  }
  Effects& effects = bench.effects;
  clear_all(bench.locks, bench.chunks_read, bench.holders, bench.entities, bench.entries, effects.chat, effects.notices,
            effects.kicks, effects.errands);
}

bool Transaction::has_lasting_changes() const {
  const Population& population = objects_.population;
  const auto is_kept = [&](const std::pair<EntityId, Entity>& copy) {
    const Entity& now = objects_.population[copy.first];
    const Entity& either = now.handle != Handle{} ? now : copy.second;
    return population.kinds()[either.type].persistent &&
           (now.handle != copy.second.handle || now.steps != copy.second.steps);
  };
  const auto entities = objects_.bench.entities.all();
  return objects_.recorder.edits.size() > first_edit_ || !objects_.bench.holders.all().empty() ||
         !objects_.bench.entries.empty() || std::any_of(entities.begin(), entities.end(), is_kept);
}

std::optional<VoxelPos> Transaction::place() const {
  if (site) return site->first;
  if (last_chunk_ != nullptr) return origin_of(last_chunk_->pos);
  if (const auto entities = objects_.bench.entities.all(); !entities.empty())
    return voxel_of(objects_.population.state(entities.front().first).body.feet);
  const Player* player = objects_.crowd.player_of(actor_);
  return player == nullptr ? std::nullopt : std::optional(voxel_of(objects_.crowd.body_of(*player).feet));
}

void Transaction::keep_entities() {
  Population& population = objects_.population;
  for (const auto& [id, before] : objects_.bench.entities.all()) {
    const Entity& now = population[id];
    const bool is_new = now.handle != before.handle || now.steps != before.steps;
    if (is_new || now.attachment != before.attachment || now.hidden_from != before.hidden_from)
      population.redescribe(id);
    if (is_new && is_player(now.handle)) {
      Player& player = *objects_.crowd.player_of(id);
      put_fields(name_fields(population.kind_of(id).type, now.steps), player.stored);
      player.unsaved = true;
    }
    // Where one stands is written behind, but what it is belongs with the items that were paid for it.
    const Entity& either = now.handle != Handle{} ? now : before;
    if ((is_new || now.despawn_at != before.despawn_at) && value_of(either.handle) < 0 &&
        population.kinds()[either.type].persistent) {
      objects_.entries.set(key_of(either.handle),
                           now.handle != Handle{} ? keepsake_of(objects_.context, population, id) : "");
      objects_.recorder.note_change(key_of(either.handle));
      objects_.tenure.assume(lock_of(either.handle));
    }
  }
}

void Transaction::commit() {
  ensure(!stopped(), "only a transaction that has run to its end commits");
  if (std::exchange(committed_, true)) return;
  Workbench& bench = objects_.bench;
  Frame& news = objects_.context.news;
  for (const auto& [chunk, edit] : std::span(objects_.recorder.edits).subspan(first_edit_)) {
    if (edit.more != 0 || !chunk->touched.get(edit.index)) chunk->touched.set(edit.index, true, edit.more + 1U);
  }
  for (const auto& copy : bench.holders.all()) objects_.recorder.note_change(*copy.first);
  for (Entry& entry : bench.entries) {
    if (entry.key.front() == value_of(Shelf::facts))
      news.facts.push_back({entry.key.substr(1), std::string(objects_.entries.get(entry.key))});
    objects_.recorder.note_change(std::move(entry.key));
  }
  keep_entities();
  if (effect_count_ == 0) return;
  move_to_end(news.chat, bench.effects.chat);
  move_to_end(news.notices, bench.effects.notices);
  move_to_end(objects_.due.kicks, bench.effects.kicks);
  move_to_end(objects_.due.errands, bench.effects.errands);
}

void Transaction::refuse(Refusal why, std::string reason) {
  if (stopped()) return;
  refusal_ = why;
  reason_ = std::move(reason);
}

void Transaction::blame(std::string what) {
  refuse(Refusal::rules_failed);
  if (refusal_ == Refusal::rules_failed) reason_ = std::move(what);
}

void Transaction::park(Refusal at_deadline) {
  parked_ = parked_ || !stopped();
  refuse(at_deadline);
}

void Transaction::count_effect() {
  work += 20;
  if (++effect_count_ > transaction_effects_max) refuse(Refusal::too_large);
}

void Transaction::set_entry(const std::string& key, std::string value) {
  if (stopped() || objects_.entries.get(key) == value) return;
  count_effect();
  if (!value.empty() && objects_.entries.bytes() > entries_bytes_max)
    return refuse(Refusal::rules_failed, "the game's lasting state has reached its limit of 512 MB");
  objects_.bench.entries.push_back({key, objects_.entries.set(key, std::move(value))});
}

Entity& Transaction::change(EntityId id) {
  Population& population = objects_.population;
  if (std::exchange(population.tracking(id).copied_in, objects_.bench.serial) != objects_.bench.serial) {
    count_effect();
    Entity& copy = objects_.bench.entities.add(id) = population[id];
    if (is_player(copy.handle)) copy.state = population.state(id);
  }
  return population[id];
}

Effects& Transaction::effects() {
  count_effect();
  return objects_.bench.effects;
}

}  // namespace worldhold::sim
