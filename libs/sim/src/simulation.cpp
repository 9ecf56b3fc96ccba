#include "worldhold/sim/simulation.hpp"

#include <set>

#include "doorway.hpp"
#include "intake.hpp"
#include "worldhold/model/lists.hpp"
#include "worldhold/model/text.hpp"

namespace worldhold {
namespace {

/// Whether these can all be added, found without copying the table.
Result<void> check_new_materials(const MaterialTable& table, std::span<const Material> materials) {
  std::set<std::string_view> names;
  std::size_t total = table.size();
  for (const Material& material : materials) {
    if (material.name.empty() || material.name.size() > material_name_bytes_max || !is_plain_text(material.name)) {
      return fail(Errc::invalid_argument, "a material's name takes 1 to " + std::to_string(material_name_bytes_max) +
                                              " bytes of UTF-8, and no control characters");
    }
    if (!names.insert(material.name).second) {
      return fail(Errc::invalid_argument, "the material '" + material.name + "' is listed twice");
    }
    total += table.find(material.name) ? 0 : 1;
  }
  if (total <= as_generated) return {};
  return fail(Errc::too_large,
              "the world would have " + std::to_string(total) + " materials, and holds at most 65,535");
}

}  // namespace

struct Simulation::Parts {
  Parts(const SimulationOptions& options, const Generator& generator, MaterialTable materials)
      : context{options, std::move(materials), options.last_record},
        doorway(objects, generator, crowd, trades, requests) {
    context.progress = {options.last_record, options.last_record, options.last_record};
  }

  sim::Context context;
  sim::Land land{context};
  sim::Vault vault{context};
  sim::Crowd crowd{context, land};
  sim::Recorder recorder{context};
  sim::HolderUndo undo;
  const sim::Objects objects{context, land, vault, recorder, undo};
  sim::Answers answers{context, recorder};
  sim::Trades trades{context, crowd, answers};
  sim::Rules rules{context, crowd, trades};
  sim::Requests requests{objects, rules, answers};
  sim::Intake intake{context, crowd, vault, requests, answers};
  sim::Doorway doorway;
  std::uint32_t last_ticket = 0;
};

Simulation::Simulation(const SimulationOptions& options, const Generator& generator, MaterialTable materials)
    : parts_(std::make_unique<Parts>(options, generator, std::move(materials))) {}

Simulation::~Simulation() = default;

void Simulation::receive(Inbox& inbox) {
  Parts& parts = *parts_;
  parts.context.progress = inbox.progress;
  for (LoadedChunk& chunk : inbox.chunks) parts.land.receive(chunk);
  for (LoadedAvatar& avatar : inbox.avatars) parts.doorway.receive(avatar);
  for (LoadedHolder& holder : inbox.holders) parts.vault.receive(holder);
  clear_all(inbox.chunks, inbox.avatars, inbox.holders);
  parts.land.finish_replacing();
  parts.answers.report_saved();
}

void Simulation::tick(Commands& commands, Frame& frame) {
  Parts& parts = *parts_;
  sim::Context& context = parts.context;
  ++context.tick;
  for (Join& join : commands.joins) parts.doorway.join(join);
  if (context.progress.fenced) parts.doorway.end_all("another server has taken this world over");
  for (const Steer& steer : commands.steering) parts.crowd.steer(steer);
  parts.crowd.move_all();
  for (const EditVoxel& edit : commands.edits) parts.intake.take(edit);
  for (UseItems& use : commands.items) parts.intake.take(use);
  parts.requests.run();
  for (Say& say : commands.chat) parts.intake.take(say);
  for (const SessionId session : commands.leaves) parts.doorway.leave(session);
  parts.doorway.admit();
  parts.vault.forget_unreadable();
  if (context.tick % context.ticks_in(2) == 0) {
    parts.land.evict();
    parts.vault.evict();
    parts.trades.cancel_idle();
  }
  parts.trades.report();
  commands.clear();

  context.news.tick = context.tick;
  context.news.stored = context.progress.chunks_stored;
  std::swap(frame, context.news);
  std::swap(frame.avatars, context.news.avatars);  // The one long list stays with its frame.
  frame.avatars = parts.crowd.states();
  context.news.clear();
}

Result<Published> Simulation::publish(std::uint64_t stage, Cause cause, const ChunkBox& box,
                                      std::span<const Material> materials) {
  sim::Context& context = parts_->context;
  if (const Refusal refusal = parts_->answers.refusing(); refusal != Refusal::none) {
    return fail(Errc::unavailable, std::string(describe(refusal)));
  }
  if (auto fits = check_new_materials(context.materials, materials); !fits) return fail(fits.error());
  Record& record = parts_->recorder.record;
  record.first_material = static_cast<MaterialId>(context.materials.size());
  Published published{context.open_record()};
  for (const Material& material : materials) {
    if (!context.materials.find(material.name)) record.materials.push_back(material);
    published.ids.push_back(context.materials.add(material).value());
  }
  copy_to_end(context.news.new_materials, record.materials);
  copy_to_end(context.outbox.new_materials, record.materials);
  record.publication = {stage, cause, box, published.ids};
  parts_->recorder.seal();
  parts_->land.begin_replacing(box, published.record);
  return published;
}

std::uint32_t Simulation::order(OperatorOrder order) {
  if (++parts_->last_ticket == 0) ++parts_->last_ticket;
  parts_->requests.add({{SessionId{}, parts_->last_ticket}, AvatarId{}, std::move(order)});
  return parts_->last_ticket;
}

std::optional<Refusal> Simulation::verdict(std::uint32_t ticket) {
  parts_->requests.run();
  parts_->vault.forget_unreadable();
  return parts_->answers.take_for_operator(ticket);
}

void Simulation::dismiss(AvatarId avatar, const std::string& reason) { parts_->doorway.end(avatar, reason); }
void Simulation::set_role(AvatarId avatar, Role role) { parts_->doorway.set_role(avatar, role); }
bool Simulation::online(AvatarId avatar) const { return parts_->crowd.player_of(avatar) != nullptr; }
void Simulation::save_avatars() { parts_->crowd.save_all(); }
Outbox& Simulation::outbox() { return parts_->context.outbox; }
const MaterialTable& Simulation::materials() const { return parts_->context.materials; }

SimulationStats Simulation::stats() const {
  const sim::Answers& answers = parts_->answers;
  return {parts_->crowd.states().size(),
          parts_->land.size(),
          parts_->vault.size(),
          answers.saved(),
          answers.refused(),
          answers.refusing()};
}

}  // namespace worldhold
