#include "land.hpp"

namespace worldhold::sim {
namespace {
constexpr std::uint32_t chunk_idle_seconds = 15;
constexpr std::uint32_t voxels_idle_seconds = 5;
constexpr std::uint32_t damage_retry_seconds = 5;
}  // namespace

ResidentChunk& Land::touch(ChunkPos chunk) {
  std::unique_ptr<ResidentChunk>& resident = chunks_[chunk];
  if (!resident) resident = std::make_unique<ResidentChunk>();
  resident->pos = chunk;
  resident->used = context_.tick;
  // Whoever has asked gets the usual time to come back for it.
  if (resident->loan == ResidentChunk::Loan::over) resident->loan = ResidentChunk::Loan::running;
  return *resident;
}

void Land::borrow(ChunkPos chunk) {
  if (!chunks_.contains(chunk)) touch(chunk).loan = ResidentChunk::Loan::running;
}

void Land::give_back(ChunkPos chunk) {
  const auto* found = find_in(chunks_, chunk);
  if (found == nullptr || (*found)->loan == ResidentChunk::Loan::none) return;
  (*found)->loan = ResidentChunk::Loan::over;
  has_given_back_ = true;
}

void Land::request(ChunkPos chunk, ResidentChunk& resident, bool with_voxels, std::optional<ChunkVersion> known) {
  if (++last_ticket_ == 0) ++last_ticket_;
  resident.loading = {chunk, last_ticket_, with_voxels, known};
  context_.outbox.chunks.push_back(resident.loading);
}

const CollisionChunk* Land::collision(ChunkPos chunk) {
  if (const auto* found = find_in(chunks_, chunk); found != nullptr && (*found)->arrived) [[likely]] {
    (*found)->used = context_.tick;
    (*found)->loan = ResidentChunk::Loan::none;
    return &(*found)->collision;
  }
  if (!in_world(chunk)) return &wall_;
  ResidentChunk& resident = touch(chunk);
  if (resident.loading.ticket == 0) request(chunk, resident, false);
  return nullptr;
}

ResidentChunk* Land::editable(ChunkPos chunk) {
  ResidentChunk& resident = touch(chunk);
  resident.voxels_used = context_.tick;
  if (resident.voxels || resident.damaged) return &resident;
  if (!resident.loading.with_voxels) request(chunk, resident, true);
  return nullptr;
}

void Land::receive(LoadedChunk& loaded) {
  const auto* found = find_in(chunks_, loaded.request.pos);
  if (found == nullptr || (*found)->loading.ticket != loaded.request.ticket) return;
  ResidentChunk& resident = **found;
  resident.loading = {};
  if (!loaded.damaged && loaded.version == loaded.request.known) return;
  resident.arrived = true;
  resident.loaded = context_.tick;
  resident.damaged = loaded.damaged;
  resident.version = loaded.version;
  resident.collision = loaded.damaged ? CollisionChunk(MaterialTraits{}) : std::move(loaded.collision);
  resident.voxels = std::move(loaded.voxels);
  resident.touched = std::move(loaded.touched);
}

ResidentChunk* Land::find(ChunkPos chunk) {
  const auto* found = find_in(chunks_, chunk);
  return found != nullptr && (*found)->arrived ? found->get() : nullptr;
}

void Land::recheck(ResidentChunk& resident) {
  const bool compares = resident.arrived && !resident.damaged && !resident.loading.with_voxels;
  request(resident.pos, resident, resident.loading.with_voxels,
          compares ? std::optional(resident.version) : std::nullopt);
}

void Land::make_current(ChunkPos chunk, std::optional<ChunkVersion> stored) {
  const auto* found = find_in(chunks_, chunk);
  if (found == nullptr) return;
  ResidentChunk& resident = **found;
  if (resident.loading.ticket == 0 && resident.version == stored) return;
  const bool is_edited = resident.voxels || resident.loading.with_voxels;
  resident.voxels.reset();
  resident.changed = context_.tick;
  request(chunk, resident, is_edited);
}

void Land::begin_replacing(const ChunkBox& box, JournalPosition record) { replacements_.push_back({box, record}); }

bool Land::being_replaced(ChunkPos chunk) const {
  return std::any_of(replacements_.begin(), replacements_.end(),
                     [&](const Replacement& replacement) { return replacement.box.contains(chunk); });
}

void Land::finish_replacing() {
  while (!replacements_.empty() && replacements_.front().record <= context_.progress.chunks_stored) {
    const ChunkBox box = replacements_.front().box;
    replacements_.erase(replacements_.begin());
    context_.news.replaced.push_back(box);
    // Bodies go on with the old collision until the new has come.
    for (const auto& [pos, resident] : chunks_) {
      if (!box.contains(pos)) continue;
      resident->voxels.reset();
      resident->damaged = false;
      resident->changed = context_.tick;
      request(pos, *resident, false);
    }
  }
}

Tick Land::changed_at(ChunkPos chunk) const {
  const auto* found = find_in(chunks_, chunk);
  return std::max(forgotten_change_, found == nullptr ? 0 : (*found)->changed);
}

void Land::evict(bool however_recent) {
  const auto older = [&](Tick then, std::uint32_t seconds) {
    return context_.tick - then > context_.ticks_in(seconds);
  };
  has_given_back_ = false;
  for (auto entry = chunks_.begin(); entry != chunks_.end();) {
    ResidentChunk& resident = *entry->second;
    const bool given_back = resident.loan == ResidentChunk::Loan::over;
    if (resident.loading.ticket == 0 && resident.last_record <= context_.progress.chunks_stored) {
      // Edits of the last tick may not be in a record yet.
      if (however_recent || older(resident.used, chunk_idle_seconds) ||
          (given_back && context_.tick - resident.used > 1)) {
        if (given_back) forgotten_change_ = std::max(forgotten_change_, resident.changed);
        entry = chunks_.erase(entry);
        continue;
      }
      if (older(resident.voxels_used, voxels_idle_seconds)) {
        resident.voxels.reset();
        resident.touched = VoxelMask();
      }
      // The read may have failed for a passing reason.
      if (resident.damaged && older(resident.loaded, damage_retry_seconds)) request(entry->first, resident, false);
    }
    has_given_back_ = has_given_back_ || given_back;
    ++entry;
  }
}

}  // namespace worldhold::sim
