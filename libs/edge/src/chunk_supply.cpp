#include "chunk_supply.hpp"

namespace worldhold::edge {
namespace {

using Kind = ArchiveQuery::Kind;

// Reading a chunk again is cheap. What is kept only has to serve a wave of joins.
constexpr Tick ready_ticks = 200;
constexpr std::size_t ready_bytes_max = 16 << 20;

}  // namespace

void ChunkSupply::apply(const Frame& frame) {
  if (!frame.replaced.empty() || frame.tick - emptied_ > ready_ticks) {
    ready_ = {};
    ready_bytes_ = 0;
    emptied_ = frame.tick;
  }
  for (const ChunkChange& change : frame.changes) {
    for (const Kind kind : {Kind::overlay, Kind::whole}) ready_.erase({kind, change.pos});
  }
  for (const ChunkBox& box : frame.replaced) {
    for (auto load = loads_.begin(); load != loads_.end(); ++load) load.value().again |= box.contains(load->first.pos);
  }
}

void ChunkSupply::request(Session& session, const protocol::WantChunk& want) {
  const ArchiveQuery query{want.whole ? Kind::whole : Kind::overlay, want.pos};
  if (const protocol::MessageRef* message = find_in(ready_, query)) return session.link.chunks.push(*message);
  Load& load = loads_[query];
  if (load.waiting.empty()) recent_.ask(query);
  load.waiting.push_back(session.id);
  ++session.chunks_loading;
}

void ChunkSupply::answer(const ArchiveAnswer& answer) {
  Load& load = loads_[answer.query];
  if (std::exchange(load.again, false)) return recent_.ask(answer.query);
  const protocol::MessageRef message = message_for(answer);
  for (const SessionId id : load.waiting) {
    if (Session* session = sessions_.find(id)) {
      --session->chunks_loading;
      session->link.chunks.push(message);
    }
  }
  loads_.erase(answer.query);
}

protocol::MessageRef ChunkSupply::message_for(const ArchiveAnswer& answer) {
  const Result<ChunkRecord> record = answer.record.empty() ? ChunkRecord{} : parse_record(answer.record);
  if (answer.failed || !record)
    return pool_.make<protocol::ServerMessage>(protocol::ChunkUnavailable{answer.query.pos});
  protocol::ChunkData data{answer.query.pos, record->version, answer.record};
  recent_.bring_up_to_date(data);
  protocol::MessageRef message = pool_.make<protocol::ServerMessage>(std::move(data));
  if (ready_bytes_ < ready_bytes_max) {
    ready_bytes_ += message.bytes().size();
    ready_[answer.query] = message;
  }
  return message;
}

}  // namespace worldhold::edge
