#include "json_columns.hpp"

#include <fmt/compile.h>

#include <cmath>
#include <nlohmann/json.hpp>

namespace worldhold::players {
namespace {

/// The text is plain, so these two are all that JSON needs escaped.
void append_quoted(std::string_view text, std::string& out) {
  out += '"';
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') out += '\\';
    out += letter;
  }
  out += '"';
}

void append_number(std::int64_t number, std::string& out) {
  const fmt::format_int digits(number);
  out.append(digits.data(), digits.size());
}

}  // namespace

void append_state(const StoredAvatar& avatar, std::string& out) {
  // A double holds every position exactly.
  const auto metres = [](std::int64_t units) { return static_cast<double>(units) / units_per_metre; };
  out += '{';
  if (const auto& feet = avatar.feet) {
    fmt::format_to(std::back_inserter(out), FMT_COMPILE(R"("position":[{},{},{}],)"), metres(feet->x), metres(feet->y),
                   metres(feet->z));
  }
  fmt::format_to(std::back_inserter(out), FMT_COMPILE(R"("yaw":{},"pitch":{},"health":{})"), avatar.look.yaw,
                 avatar.look.pitch, avatar.health);
  if (avatar.fields) out.append(R"(,"fields":)").append(*avatar.fields);
  out += '}';
}

Result<void> parse_state(std::string_view text, StoredAvatar& avatar) try {
  const auto state = nlohmann::json::parse(text);
  if (const auto position = state.find("position"); position != state.end()) {
    const auto units = [&](std::size_t axis) {
      return std::llround(std::clamp<double>(position->at(axis), -world_limit, world_limit) * units_per_metre);
    };
    avatar.feet = Position{units(0), units(1), units(2)};
  }
  avatar.look = {state.value("yaw", std::uint16_t{0}), state.value("pitch", std::int16_t{0})};
  avatar.health = state.value("health", avatar.health);
  if (state.contains("fields")) avatar.fields = std::make_shared<const std::string>(state["fields"].dump());
  return {};
} catch (const nlohmann::json::exception&) {
  return fail(Errc::corrupt, "the saved state of this avatar is damaged");
}

void append_contents(const Holder& holder, std::string& out) {
  out += R"({"items":[)";
  for (const Item& item : holder.items) {
    out += &item == holder.items.data() ? "[" : ",[";
    append_quoted(item.kind, out);
    out += ',';
    append_number(item.amount, out);
    if (item.id != ItemId{}) {
      out += ',';
      append_number(static_cast<std::int64_t>(item.id), out);
      out += ',';
      append_quoted(item.data, out);
    }
    out += ']';
  }
  out += ']';
  if (holder.stocked) out += R"(,"stocked":true)";
  if (holder.place) out.append(R"(,"place":[)").append(to_string(*holder.place)).append("]");
  out += '}';
}

std::optional<Holder> holder_in(const sql::Row& row) try {
  Holder holder{row.as<HolderId>(0), {row.as<std::uint32_t>(1), row.as<std::uint64_t>(2)}, row.as<EntryId>(3)};
  ByteReader keys(row.blob(4));
  holder.keys.read(keys);
  const auto contents = nlohmann::json::parse(row.text(5));
  holder.stocked = contents.value("stocked", false);
  if (const auto place = contents.find("place"); place != contents.end()) {
    holder.place = VoxelPos{place->at(0), place->at(1), place->at(2)};
  }
  for (const nlohmann::json& slot : contents.at("items")) {
    Item item{slot.at(0), slot.at(1)};
    if (slot.size() > 2) item = {item.kind, item.amount, ItemId{slot.at(2).get<std::uint64_t>()}, slot.at(3)};
    if (check_item(item) != Refusal::none) return std::nullopt;
    holder.items.push_back(std::move(item));
  }
  return keys.finished() ? std::optional(std::move(holder)) : std::nullopt;
} catch (const nlohmann::json::exception&) {
  return std::nullopt;
}

}  // namespace worldhold::players
