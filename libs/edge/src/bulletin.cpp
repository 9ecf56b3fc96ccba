#include "bulletin.hpp"

namespace worldhold::edge {
namespace {
/// Everyone can talk at once, and no link carries that. A client that is this far behind misses lines.
constexpr std::uint64_t chat_backlog_max = 8 << 10;
}  // namespace

Bulletin::Bulletin(Sessions& sessions, protocol::MessagePool& pool, const MaterialTable& materials)
    : sessions_(sessions), pool_(pool), materials_(materials.all()) {}

void Bulletin::apply(const Frame& frame) {
  if (!frame.new_materials.empty()) {
    tell_all(pool_.make<protocol::ServerMessage>(
        protocol::Materials{static_cast<MaterialId>(materials_.size()), frame.new_materials}));
    materials_.insert(materials_.end(), frame.new_materials.begin(), frame.new_materials.end());
    all_materials_ = {};
  }
  if (!frame.types.empty()) keep_types(frame.types);
  for (const Fact& fact : frame.facts) {
    tell_all(facts_[fact.key] = pool_.make<protocol::ServerMessage>(protocol::Fact{fact.key, fact.value}));
    if (fact.value.empty()) facts_.erase(fact.key);
  }
}

void Bulletin::keep_types(std::vector<EntityType> types) {
  for (EntityType& type : types)
    std::erase_if(type.fields, [](const Field& field) { return field.scope == Scope::server; });
  tell_all(types_ = pool_.make<protocol::ServerMessage>(protocol::EntityTypes{std::move(types)}));
}

void Bulletin::pass_on(const std::vector<Said>& chat) {
  for (const Said& said : chat) {
    protocol::MessageRef line = pool_.make<protocol::ServerMessage>(protocol::Chat{said.name, said.text});
    if (said.to == SessionId{}) {
      chat_.push_back(std::move(line));
    } else if (Session* session = sessions_.find(said.to)) {
      session->link.events.push(std::move(line));
    }
  }
  if (chat_.empty()) return;
  sessions_.for_each_playing([this](Session& session) {
    for (const protocol::MessageRef& line : chat_) {
      if (session.link.events.backlog_bytes() > chat_backlog_max) break;
      session.link.events.push(line);
    }
  });
  chat_.clear();
}

void Bulletin::announce(const protocol::AssetsChanged& assets) {
  assets_ = pool_.make<protocol::ServerMessage>(assets);
  tell_all(assets_);
}

void Bulletin::brief(Session& session) {
  if (!all_materials_) all_materials_ = pool_.make<protocol::ServerMessage>(protocol::Materials{0, materials_});
  session.link.events.push(all_materials_);
  if (types_) session.link.events.push(types_);
  if (assets_) session.link.events.push(assets_);
  for (const auto& [key, fact] : facts_) session.link.events.push(fact);
}

void Bulletin::tell_all(const protocol::MessageRef& message) {
  sessions_.for_each_playing([&](Session& session) { session.link.events.push(message); });
}

}  // namespace worldhold::edge
