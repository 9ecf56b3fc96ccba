#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "worldhold/base/bytes.hpp"
#include "worldhold/model/frame.hpp"

namespace worldhold {

/// Why something changed. The numbers are stored.
enum class Cause : std::uint8_t { player, admin, import, fill, starting_stock, building, trade, rules, ore, rollback };
inline constexpr std::string_view cause_names[] = {"player",   "admin", "import", "fill", "starting stock",
                                                   "building", "trade", "rules",  "ore",  "rollback"};

/// What was done at a place. The numbers are stored.
enum class Deed : std::uint8_t { dig, place, take, put, replace };
inline constexpr std::string_view deed_names[] = {"dig", "place", "take", "put", "replace"};

struct RecordedEdit {
  VoxelIndex index = 0;
  MaterialId before = 0, after = 0;  // As a player saw them, so never as_generated.
  Cause cause = Cause::player;
  AvatarId actor{};        // 0 for the operator, and for rules that act for nobody. A rollback gives its number.
  std::uint16_t more = 0;  // Voxels after this one that changed alike.
  bool operator==(const RecordedEdit&) const = default;
};

struct RecordedChunk {
  ChunkPos pos;
  ChunkVersion version;          // After the edits.
  std::uint32_t edit_count = 0;  // Its edits follow those of the chunk before it in Record::edits.
  bool operator==(const RecordedChunk&) const = default;
};

/// Makes a stage's patches part of the world.
struct Publication {
  std::uint64_t stage = 0;
  Cause cause = Cause::import;
  VoxelBox box;
  std::vector<MaterialId> ids;  // The world's id for each id in the patches.
  bool operator==(const Publication&) const = default;
};

/// A piece of a game's lasting state, such as a timer or a claim. An empty value erases it.
struct Entry {
  std::string key, value;
  bool operator==(const Entry&) const = default;
};

/// The transactions of one tick, which are saved together or not at all.
struct Record {
  JournalPosition position = 0;
  std::int64_t time_ms = 0;  // Since 1970.
  MaterialId first_material = 0;
  std::vector<Material> materials;  // They take the ids from first_material on.
  std::vector<RecordedChunk> chunks;
  std::vector<RecordedEdit> edits;
  std::optional<Publication> publication;  // A record with one has no edits.
  Buffer items;                            // What the ledger has to say, in its own encoding.

  std::vector<Entry> entries;
  bool operator==(const Record&) const = default;
  bool empty() const { return materials.empty() && chunks.empty() && !publication && items.empty() && entries.empty(); }
  /// Keeps the memory.
  void clear();
};

/// Records that follow one another, encoded.
struct RecordRun {
  JournalPosition first = 0, last = 0;
  Buffer bytes;

  bool empty() const { return bytes.empty(); }
  void append(const Record& record);
  /// Moves all of `later` to the end. Both keep their memory.
  void take(RecordRun& later);
  /// Stops at the first error, be it from damaged bytes or from `visit`.
  [[nodiscard]] Result<void> for_each(const std::function<Result<void>(const Record&)>& visit) const;
};

template <int Bits>
void write_pos(ByteWriter& writer, GridPos<Bits> pos) {
  for (const std::int32_t axis : {pos.x, pos.y, pos.z}) writer.zigzag(axis);
}

/// Rejects a position outside the world.
template <class Pos>
Pos read_pos(ByteReader& reader) {
  const auto axis = [&] { return static_cast<std::int32_t>(from_zigzag(reader.varint(UINT32_MAX))); };
  const Pos pos{axis(), axis(), axis()};
  if (!in_world(pos)) reader.reject();
  return pos;
}

/// The number of entries that follow. Each takes a byte at least, so damage cannot ask for more memory than the input.
inline std::size_t read_count(ByteReader& reader) { return reader.varint(reader.rest().size()); }

void write_material(ByteWriter& writer, const Material& material);
Material read_material(ByteReader& reader);

}  // namespace worldhold
