#include "notices.hpp"

namespace worldhold::sdk {
namespace {

constexpr std::size_t notices_max = 4096;
constexpr std::size_t changed_chunks_max = 1 << 16;

std::string reason_for(Refusal refusal, const std::string& own_words) {
  return own_words.empty() ? std::string(describe(refusal)) : own_words;
}

Notice edit_notice(wh_event_kind kind, const protocol::Edit& edit, std::string_view text) {
  return {
      .kind = kind, .code = edit.material, .request = edit.request, .pos = to_c(edit.pos), .text = std::string(text)};
}

Notice notice_of(const client::EditAnswered& answer) {
  const bool saved = answer.refusal == Refusal::none;
  return edit_notice(saved ? WH_EVENT_EDIT_SAVED : WH_EVENT_EDIT_REFUSED, answer.edit,
                     reason_for(answer.refusal, answer.reason));
}

Notice notice_of(const client::EditUnanswered& lost) {
  return edit_notice(WH_EVENT_EDIT_UNKNOWN, lost.edit, "the server was lost before it answered");
}

Notice answer_notice(std::uint32_t request, Refusal refusal, const std::string& reason) {
  return {.kind = refusal == Refusal::none ? WH_EVENT_DONE : WH_EVENT_REFUSED,
          .request = request,
          .text = reason_for(refusal, reason)};
}

Notice notice_of(const client::ItemsAnswered& answer) {
  return answer_notice(answer.request, answer.refusal, answer.reason);
}

Notice notice_of(const client::ActAnswered& answer) {
  if (answer.refusal) return answer_notice(answer.request, *answer.refusal, answer.reason);
  return {.kind = WH_EVENT_UNKNOWN, .request = answer.request, .text = "the server was lost before it answered"};
}

Notice notice_of(const client::Happened& event) {
  return {.kind = WH_EVENT_GAME,
          .pos = to_c(event.at),
          .name = event.name,
          .text = event.data,
          .data = {event.data.begin(), event.data.end()}};
}

Notice notice_of(const client::FactChanged& fact) {
  return {.kind = WH_EVENT_FACT, .name = fact.key, .text = fact.value};
}
Notice notice_of(const client::TypesChanged&) { return {.kind = WH_EVENT_TYPES}; }
Notice notice_of(const client::BelongingsChanged&) { return {.kind = WH_EVENT_ITEMS_CHANGED}; }
Notice notice_of(const client::ChatLine& line) { return {.kind = WH_EVENT_CHAT, .name = line.name, .text = line.text}; }

Notice notice_of(const client::MaterialsChanged&) { return {.kind = WH_EVENT_MATERIALS}; }

Notice notice_of(const client::AssetsAnnounced& assets) {
  return {.kind = WH_EVENT_ASSETS, .version = assets.version, .text = assets.url, .data = assets.public_key};
}

}  // namespace

void Notices::add(Notice notice) {
  if (waiting_.size() == notices_max) waiting_.pop_front();
  waiting_.push_back(std::move(notice));
}

void Notices::add(const client::Event& event) {
  std::visit(
      [&](const auto& fields) {
        if constexpr (requires { notice_of(fields); }) add(notice_of(fields));
      },
      event);
}

void Notices::add_changed(ChunkPos pos) {
  if (changed_.size() == changed_chunks_max) changed_.erase(changed_in_order_.pop_front());
  if (changed_.insert(pos).second) changed_in_order_.push_back(pos);
}

bool Notices::take(wh_event& out) {
  if (!waiting_.empty()) {
    taken_ = waiting_.pop_front();
  } else if (!changed_.empty()) {
    const ChunkPos pos = changed_in_order_.pop_front();
    changed_.erase(pos);
    taken_ = {.kind = WH_EVENT_CHUNK_CHANGED, .pos = to_c(pos)};
  } else {
    return false;
  }
  out = {.kind = static_cast<std::uint32_t>(taken_.kind),
         .code = taken_.code,
         .request = taken_.request,
         .pos = taken_.pos,
         .version = taken_.version,
         .name = taken_.name.c_str(),
         .text = taken_.text.c_str(),
         .data = taken_.data.data(),
         .size = taken_.data.size()};
  return true;
}

}  // namespace worldhold::sdk
