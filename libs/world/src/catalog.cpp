#include "catalog.hpp"

#include <fmt/core.h>
#include "worldhold/base/fields.hpp"
#include "worldhold/base/fingerprint.hpp"
#include "worldhold/model/text.hpp"
#include "worldhold/world/structures.hpp"

namespace worldhold::world {
namespace {

constexpr std::string_view catalog_schema[] = {
    "CREATE TABLE world (terrain TEXT NOT NULL);"
    // A name is the first `shared` bytes of the one before it, and then `rest`: imports bring thousands of like ones.
    "CREATE TABLE materials (id {id}, shared BIGINT NOT NULL, rest TEXT NOT NULL, traits BIGINT NOT NULL);"
    "CREATE TABLE entries (name {blob} PRIMARY KEY, value {blob} NOT NULL)",
};

/// All that differs from the defaults, as the settings would say it.
std::string terrain_line(const TerrainSettings& terrain) {
  std::string line = fmt::format("terrain = \"{}\", terrain_seed = {}, terrain_version = {}", name_of(terrain.kind),
                                 static_cast<std::int64_t>(terrain.seed), terrain.version);
  for (const ShapeSetting& setting : shape_settings) {
    if (terrain.shape.*setting.field != TerrainShape().*setting.field)
      line += fmt::format(", {} = {}", setting.name, terrain.shape.*setting.field);
  }
  if (terrain.structures.empty()) return line;
  std::vector<std::string> pairs;
  for (const Structure& structure : terrain.structures)
    pairs.push_back(fmt::format("{} = {}", structure.name, structure.spacing));
  return fmt::format("{}, terrain_structures = {{ {} }} with the files as they were ({:x})", line,
                     fmt::join(pairs, ", "), fingerprint(to_bytes(std::pair(terrain.structures, terrain.materials))));
}

std::uint64_t pack_traits(MaterialTraits traits) {
  return (traits.rgb & 0xffffff) | std::uint64_t{traits.opacity} << 24 | std::uint64_t{traits.solid} << 32 |
         std::uint64_t{traits.liquid} << 33;
}

MaterialTraits unpack_traits(std::uint64_t bits) {
  return {static_cast<std::uint32_t>(bits & 0xffffff), static_cast<std::uint8_t>(bits >> 24), (bits >> 32 & 1) != 0,
          (bits >> 33 & 1) != 0};
}

Result<void> insert_materials(sql::Connection& db, std::size_t first, std::span<const Material> materials) {
  sql::Rows rows({sql::Type::integer, sql::Type::integer, sql::Type::text, sql::Type::integer});
  std::string_view before;
  for (const Material& material : materials) {
    const std::string_view name = material.name;
    const auto same_ascii = [](char a, char b) { return a == b && static_cast<unsigned char>(a) < 0x80; };
    const auto shared =
        std::mismatch(name.begin(), name.end(), before.begin(), before.end(), same_ascii).first - name.begin();
    rows.add({first++, shared, name.substr(shared), pack_traits(material.traits)});
    before = name;
  }
  return db.run_bulk("INSERT INTO materials {rows} ON CONFLICT (id) DO NOTHING", rows);
}

Result<void> read_materials(sql::Connection& db, MaterialTable& table) {
  std::size_t count = 0;
  std::string name;
  bool sound = true;
  auto read = db.run("SELECT id, rest, traits, shared FROM materials ORDER BY id", {}, [&](const sql::Row& row) {
    name = name.substr(0, row.as<std::size_t>(3)).append(row.text(1));
    const auto id = table.add({name});
    sound = sound && id && *id == row.integer(0) && *id == count++;
    if (sound) table.set_traits(*id, unpack_traits(row.as<std::uint64_t>(2)));
  });
  if (!read || (sound && count == table.size())) return read;
  return fail(Errc::corrupt, "the list of materials is damaged");
}

sql::BulkWriter entry_writer(sql::Connection& db) {
  return {db, sql::Rows({sql::Type::blob, sql::Type::blob}),
          "INSERT INTO entries {rows} ON CONFLICT (name) DO UPDATE SET value = excluded.value"};
}

}  // namespace

Result<void> Catalog::create(const TerrainSettings& terrain, std::span<const Material> materials) {
  const auto fill = [&](sql::Connection& db) {
    return db.script("DELETE FROM world; DELETE FROM materials; DELETE FROM entries")
        .and_then([&] { return db.run("INSERT INTO world VALUES ($1)", {terrain_line(terrain)}); })
        .and_then([&] { return insert_materials(db, 0, materials); });
  };
  return home_->migrate("catalog", catalog_schema).and_then([&] { return home_->write(fill); });
}

Result<void> Catalog::pin(const TerrainSettings& terrain, bool edited) {
  std::string pinned;
  const auto look = [&](sql::Connection& db) {
    return db.run("SELECT terrain FROM world", {}, [&](const sql::Row& row) { pinned = row.text(0); });
  };
  if (auto read = home_->migrate("catalog", catalog_schema).and_then([&] { return home_->use(look); }); !read)
    return read;
  if (pinned == terrain_line(terrain)) return {};
  if (edited) {
    return fail(Errc::invalid_argument,
                "the terrain cannot change, since the world's edits lie on top of it; in worldhold.toml put back " +
                    pinned + ", and no other terrain setting");
  }
  // No voxel has any of the materials, and a game defines its own again.
  return home_->write([&](sql::Connection& db) {
    return db.run("UPDATE world SET terrain = $1", {terrain_line(terrain)})
        .and_then([&] { return db.run("DELETE FROM materials"); })
        .and_then([&] { return insert_materials(db, 0, first_materials(terrain)); });
  });
}

Result<MaterialTable> Catalog::materials(sql::Connection& db) {
  MaterialTable table;
  return read_materials(db, table).map([&] { return std::move(table); });
}

Result<MaterialTable> Catalog::materials() {
  return home_->get([](sql::Connection& db) { return materials(db); });
}

Result<std::vector<MaterialId>> Catalog::define(std::span<const Material> materials, bool smooth) {
  std::vector<MaterialId> ids;
  const auto add = [&](sql::Connection& db) -> Result<void> {
    MaterialTable table;
    if (auto read = db.run("SELECT 1 FROM world {lock}").and_then([&] { return read_materials(db, table); }); !read)
      return read;
    const std::size_t known = table.size();
    for (const Material& material : materials) {
      if (!is_plain_text(material.name)) return fail(Errc::invalid_argument, "a material's name is one line of UTF-8");
      const auto id = table.add(material);
      if (!id) return fail(id.error());
      ids.push_back(*id);
    }
    return check_material_count(table.size(), smooth).and_then([&] {
      return insert_materials(db, known, std::span(table.all()).subspan(known));
    });
  };
  return home_->write(add).map([&] { return std::move(ids); });
}

Result<void> Catalog::add_materials(MaterialId first, std::span<const Material> materials) {
  if (materials.empty()) return {};
  return home_->write([&](sql::Connection& db) { return insert_materials(db, first, materials); });
}

Result<void> Catalog::restyle(std::span<const std::pair<MaterialId, MaterialTraits>> changes) {
  if (changes.empty()) return {};
  sql::Rows rows({sql::Type::integer, sql::Type::integer});
  for (const auto& [id, traits] : changes) rows.add({id, pack_traits(traits)});
  return home_->write(
      [&](sql::Connection& db) { return db.run_bulk("UPDATE materials SET traits = @2 {from} WHERE id = @1", rows); });
}

Result<void> scan_entries(sql::Connection& db, std::string_view table, const std::function<void(Entry)>& visit) {
  constexpr int page_rows = 256;
  const std::string query =
      fmt::format("SELECT name, value FROM {} WHERE name > $1 ORDER BY name LIMIT {}", table, page_rows);
  std::string last;
  for (int seen = page_rows; std::exchange(seen, 0) == page_rows;) {
    const std::string after = last;
    auto read = db.run(query, {bytes_of(after)}, [&](const sql::Row& row) {
      ++seen;
      last = row.text(0);
      if (!row.text(1).empty()) visit({last, std::string(row.text(1))});
    });
    if (!read) return read;
  }
  return {};
}

Result<std::vector<Entry>> Catalog::entries() {
  std::vector<Entry> all;
  const auto keep = [&](Entry entry) { all.push_back(std::move(entry)); };
  return home_->read([&](sql::Connection& db) { return scan_entries(db, "entries", keep); }).map([&] {
    return std::move(all);
  });
}

Result<void> Catalog::put_entries(const std::map<std::string, std::string>& changes) {
  if (changes.empty()) return {};
  return home_->write([&](sql::Connection& db) {
    sql::BulkWriter kept = entry_writer(db);
    sql::BulkWriter erased(db, sql::Rows({sql::Type::blob}), "DELETE FROM entries WHERE name IN ({rows})");
    for (const auto& [key, value] : changes) {
      if (value.empty()) erased.add({bytes_of(key)});
      if (!value.empty()) kept.add({bytes_of(key), bytes_of(value)});
    }
    return kept.finish().and_then([&] { return erased.finish(); });
  });
}

Result<void> Catalog::replace_entries(const std::vector<Entry>& entries) {
  return home_->write([&](sql::Connection& db) {
    return db.run("DELETE FROM entries").and_then([&] {
      sql::BulkWriter kept = entry_writer(db);
      for (const Entry& entry : entries) kept.add({bytes_of(entry.key), bytes_of(entry.value)});
      return kept.finish();
    });
  });
}

}  // namespace worldhold::world
