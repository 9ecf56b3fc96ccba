#include <mutex>
#include <sstream>

#include "admin_log.hpp"
#include "json.hpp"
#include "worldhold/base/text.hpp"
#include "worldhold/world/times.hpp"

namespace worldhold::world {
namespace {

constexpr std::uintmax_t log_bytes_max = 16 << 20;
std::mutex log_mutex;

bool names_any(const Json& entry, std::span<const std::string> names) {
  const Json with = entry.is_object() ? entry.value("with", Json::object()) : Json::object();
  return std::any_of(with.begin(), with.end(), [&](const Json& value) {
    const auto is_it = [&](const std::string& name) {
      return lower_case(value.get<std::string>()) == lower_case(name);
    };
    return value.is_string() && std::any_of(names.begin(), names.end(), is_it);
  });
}

Result<void> blank_entries(const std::filesystem::path& file, std::span<const std::string> names) {
  const auto bytes = read_file(file, SIZE_MAX);
  if (!bytes) return bytes.error().code == Errc::not_found ? Result<void>() : fail(bytes.error());
  std::istringstream lines{std::string(text_of(*bytes))};
  std::string kept;
  for (std::string line; std::getline(lines, line); kept += line + "\n") {
    Json entry = Json::parse(line, nullptr, false);
    if (!names_any(entry, names)) continue;
    entry["with"] = Json::object();
    if (entry["result"] != "done") entry["result"] = "failed";
    line = json_reply(entry).body;
  }
  return kept == text_of(*bytes) ? Result<void>() : replace_file(file, bytes_of(kept), 0600);
}

}  // namespace

void log_action(const Services& world, const AdminRequest& request, std::string_view result) {
  // The body stays out, since it may hold a password.
  Json action{{"by", request.caller.name},
              {"action", request.method + " " + request.path},
              {"with", request.query},
              {"result", result}};
  if (world.environment.options().opener == Opener::server) world.environment.log("admin " + json_reply(action).body);
  Json entry{{"time", format_instant(world.environment.time_ms())}};
  entry.update(action);
  const std::lock_guard lock(log_mutex);
  const std::filesystem::path path = world.folder.admin_log();
  std::error_code error;
  if (std::filesystem::file_size(path, error) > log_bytes_max && !error)
    std::filesystem::rename(path, Folder::retired(path), error);
  // On a full disk the operator must still be able to act.
  static_cast<void>(File::open(path, O_WRONLY | O_CREAT | O_APPEND, 0600).and_then([&](File file) {
    return file.write(bytes_of(json_reply(entry).body + "\n"));
  }));
}

Result<void> forget_in_log(const Folder& folder, std::span<const std::string> names) {
  const std::lock_guard lock(log_mutex);
  return blank_entries(folder.admin_log(), names).and_then([&] {
    return blank_entries(Folder::retired(folder.admin_log()), names);
  });
}

}  // namespace worldhold::world
