#include "worldhold/sim/simulation.hpp"

#include <set>

#include "doorway.hpp"
#include "requests.hpp"
#include "worldhold/model/lists.hpp"
#include "worldhold/model/text.hpp"

namespace worldhold {
namespace {

constexpr std::uint32_t chat_per_second = 1;
constexpr std::uint32_t chat_burst = 5;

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
      : context{options, std::move(materials), options.last_record}, doorway(context, generator, land, crowd) {
    context.progress = {options.last_record, options.last_record, options.last_record};
  }

  void edit(const EditVoxel& edit) {
    sim::Player* player = crowd.player_of(edit.session);
    if (player == nullptr) return;
    const PlayerLimits& limits = context.options.limits;
    if (!player->edits.take(context, limits.edits_per_second, limits.edit_burst)) {
      requests.answer(edit.session, edit.request, Refusal::too_fast);
    } else if (!in_world(edit.pos)) {
      requests.answer(edit.session, edit.request, Refusal::outside_world);
    } else if (!within_reach(crowd.body_of(*player).feet, edit.pos, limits)) {
      requests.answer(edit.session, edit.request, Refusal::out_of_reach);
    } else {
      requests.add({edit.session, edit.request, player->stored.id, sim::SetVoxel{edit.pos, edit.material}});
    }
  }

  void say(Say& say) {
    sim::Player* player = crowd.player_of(say.session);
    if (player == nullptr || say.text.empty() || say.text.size() > chat_bytes_max || !is_plain_text(say.text) ||
        !player->chat.take(context, chat_per_second, chat_burst)) {
      return;
    }
    context.news.chat.push_back({player->name, std::move(say.text)});
  }

  sim::Context context;
  sim::Land land{context};
  sim::Crowd crowd{context, land};
  sim::Doorway doorway;
  sim::Recorder recorder{context};
  const sim::Objects objects{context, land, recorder};
  sim::Requests requests{objects};
};

Simulation::Simulation(const SimulationOptions& options, const Generator& generator, MaterialTable materials)
    : parts_(std::make_unique<Parts>(options, generator, std::move(materials))) {}

Simulation::~Simulation() = default;

void Simulation::receive(Inbox& inbox) {
  Parts& parts = *parts_;
  parts.context.progress = inbox.progress;
  for (LoadedChunk& chunk : inbox.chunks) parts.land.receive(chunk);
  for (LoadedAvatar& avatar : inbox.avatars) parts.doorway.receive(avatar);
  clear_all(inbox.chunks, inbox.avatars);
  parts.land.finish_replacing();
  parts.requests.report_saved();
}

void Simulation::tick(Commands& commands, Frame& frame) {
  Parts& parts = *parts_;
  sim::Context& context = parts.context;
  ++context.tick;
  for (Join& join : commands.joins) parts.doorway.join(join);
  if (context.progress.fenced) parts.doorway.end_all("another server has taken this world over");
  for (const Steer& steer : commands.steering) parts.crowd.steer(steer);
  parts.crowd.move_all();
  for (const EditVoxel& edit : commands.edits) parts.edit(edit);
  parts.requests.run();
  parts.recorder.seal();
  for (Say& say : commands.chat) parts.say(say);
  for (const SessionId session : commands.leaves) parts.doorway.leave(session);
  parts.doorway.admit();
  if (context.tick % context.ticks_in(2) == 0) parts.land.evict();
  commands.clear();

  context.news.tick = context.tick;
  context.news.stored = context.progress.chunks_stored;
  frame.clear();
  frame.absorb(context.news);
  frame.avatars = parts.crowd.states();
  context.news.clear();
}

Result<Published> Simulation::publish(std::uint64_t stage, Cause cause, const ChunkBox& box,
                                      std::span<const Material> materials) {
  sim::Context& context = parts_->context;
  if (const Refusal refusal = parts_->requests.refusing(); refusal != Refusal::none) {
    return fail(Errc::unavailable, std::string(describe(refusal)));
  }
  if (auto fits = check_new_materials(context.materials, materials); !fits) return fail(fits.error());
  Record& record = parts_->recorder.record();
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

void Simulation::save_avatars() { parts_->crowd.save_all(); }
Outbox& Simulation::outbox() { return parts_->context.outbox; }
const MaterialTable& Simulation::materials() const { return parts_->context.materials; }

SimulationStats Simulation::stats() const {
  const sim::Requests& requests = parts_->requests;
  return {parts_->crowd.states().size(), parts_->land.size(), requests.saved(), requests.refused(),
          requests.refusing()};
}

}  // namespace worldhold
