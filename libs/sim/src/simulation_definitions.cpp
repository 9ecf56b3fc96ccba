#include <set>
#include "keepsakes.hpp"
#include "parts.hpp"
#include "worldhold/model/lists.hpp"
#include "worldhold/model/text.hpp"

namespace worldhold {
namespace {

/// Whether these can all be added, found without copying the table.
Result<void> check_new_materials(const sim::Context& context, std::span<const Material> materials) {
  const MaterialTable& table = context.materials;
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
  return check_material_count(total, context.options.motion.smooth);
}

Result<void> check_kinds(const std::vector<EntityKind>& kinds) {
  if (kinds.empty() || kinds.size() > entity_types_max)
    return fail(Errc::invalid_argument, "a game has the players' entity type, and at most 1,023 others");
  std::set<std::string_view> names;
  for (const EntityKind& kind : kinds) {
    const auto wrong = [&](const char* what) {
      return fail(Errc::invalid_argument, "the entity type '" + kind.type.name + "': " + what);
    };
    if (auto sound = check_type(kind.type); !sound) return sound;
    if (!names.insert(kind.type.name).second) return wrong("it is defined twice");
    if (!(kind.speed >= 0.1 && kind.speed <= 30)) return wrong("its speed is from 0.1 to 30 m/s");
    if (!(std::abs(kind.gravity) <= 16)) return wrong("its gravity is from -16 to 16");
    if (!(kind.think_seconds >= 0 && kind.think_seconds <= 3600))
      return wrong("it thinks at least once an hour, or never");
    for (const Field& field : kind.type.fields) {
      if (!is_plain_text(field.name)) return wrong("a field's name is one line of UTF-8");
    }
  }
  return {};
}

Result<void> check_uses_of_materials(const Definitions& definitions, const MaterialTable& table) {
  std::vector<std::string> used;
  for (const auto& [material, item] : definitions.drops) {
    used.push_back(material);
    if (!item.empty() && check_item({item}) != Refusal::none)
      return fail(Errc::invalid_argument, "'" + item + "' cannot be the name of an item");
  }
  double shares = 0;
  for (const Ore& ore : definitions.ores) {
    used.insert(used.end(), {ore.material, ore.within});
    if (!(ore.share > 0 && (shares += ore.share) <= 0.75))
      return fail(Errc::invalid_argument, "each ore's share is above 0, and all together are at most 0.75");
  }
  for (const std::string& name : used) {
    const auto is_it = [&](const Material& material) { return material.name == name; };
    if (!table.find(name) && std::none_of(definitions.materials.begin(), definitions.materials.end(), is_it)) {
      return fail(Errc::invalid_argument, "the material '" + name + "' is not defined");
    }
  }
  return {};
}

/// Journals the names that are new, and returns every one's id. They have passed check_new_materials.
std::vector<MaterialId> add_materials(sim::Context& context, Record& record, std::span<const Material> materials) {
  record.first_material = static_cast<MaterialId>(context.materials.size());
  std::vector<MaterialId> ids;
  for (const Material& material : materials) {
    if (!context.materials.find(material.name)) record.materials.push_back(material);
    ids.push_back(context.materials.add(material).value());
  }
  copy_to_end(context.news.new_materials, record.materials);
  copy_to_end(context.outbox.new_materials, record.materials);
  return ids;
}

}  // namespace

Entry secret_entry(std::string secret) { return {sim::key_on(sim::Shelf::secret), std::move(secret)}; }

Result<Published> Simulation::publish(std::uint64_t stage, Cause cause, const VoxelBox& box,
                                      std::span<const Material> materials) {
  sim::Context& context = parts_->context;
  if (context.options.recording)
    parts_->tape.note(sim::Call::publish, stage, cause, box, std::vector(materials.begin(), materials.end()));
  if (const Refusal refusal = parts_->answers.refusing(); refusal != Refusal::none)
    return fail(Errc::unavailable, std::string(describe(refusal)));
  if (auto fits = check_new_materials(context, materials); !fits) return fail(fits.error());
  Record& record = parts_->recorder.record;
  Published published{context.open_record(), add_materials(context, record, materials)};
  record.publication = {stage, cause, box, published.ids};
  parts_->recorder.seal();
  parts_->land.begin_replacing(chunks_of(box), published.record);
  return published;
}

Result<void> Simulation::install(std::unique_ptr<Game> game, const std::string& secret) {
  Parts& parts = *parts_;
  sim::Context& context = parts.context;
  if (context.options.recording) parts.tape.note(sim::Call::install, game->source(), secret);
  const Definitions& definitions = game->definitions();
  auto sound = check_new_materials(context, definitions.materials)
                   .and_then([&] { return check_kinds(definitions.kinds); })
                   .and_then([&] { return check_uses_of_materials(definitions, context.materials); });
  if (!sound) return sound;
  ensure(secret.size() == sim::secret_bytes, "a secret has 16 bytes");

  add_materials(context, parts.recorder.record, definitions.materials);
  const std::string secret_key = sim::key_on(sim::Shelf::secret);
  if (parts.entries.get(secret_key).empty()) {
    parts.entries.set(secret_key, secret);
    parts.recorder.note_change(secret_key);
  }
  parts.clockwork.save_entities();
  parts.recorder.seal();

  if (!parts.population.active()) {
    parts.entries.scan(sim::key_on(sim::Shelf::facts), {}, [&](const std::string& key, const std::string& value) {
      context.news.facts.push_back({key.substr(1), value});
      return true;
    });
  }
  parts.ores.define(definitions.ores, context.materials, parts.entries.get(secret_key));
  parts.population.define(definitions.kinds);
  if (!parts.border) restore_entities(context, parts.entries, parts.population);
  parts.mechanics.prepare();
  parts.referee.install(std::move(game));
  parts.border ? parts.border->game_installed() : parts.requests.tell_game({}, happening::Started{}, true);
  return {};
}

}  // namespace worldhold
