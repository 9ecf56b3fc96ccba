#include "world_link.hpp"

#include <fmt/core.h>

#include <mutex>
#include <random>
#include <thread>

#include "worldhold/net/http_client.hpp"
#include "worldhold/rules/rules.hpp"
#include "worldhold/world/world.hpp"

namespace worldhold::app {
namespace {

using namespace std::chrono_literals;

constexpr auto turn_poll_pause = 10ms;
constexpr auto mention_waiting_after = 2s;
// A server that is stopping still has its address published for a moment.
constexpr int unreachable_tries_max = 200;

class HttpLink final : public AdminLink {
 public:
  explicit HttpLink(AdminAddress address) : address_(std::move(address)) {}

  Result<std::string> call(const AdminRequest& request) override {
    std::string target = request.path;
    char separator = '?';
    for (const auto& [name, value] : request.query)
      target += std::exchange(separator, '&') + name + "=" + net::url_encode(value);
    const std::lock_guard lock(mutex_);
    auto response = client_.send({.method = request.method,
                                  .url = net::url_with_path(address_.url, target),
                                  .headers = {{"Authorization", "Bearer " + address_.token}},
                                  .body = request.body,
                                  .timeout = 0ms,
                                  .at_most_once = !is_safe_to_repeat(request)});
    if (!response) return fail("the world's server at " + address_.url, response.error());
    return body_of({response->status, response->content_type, std::move(response->body)});
  }

 private:
  const AdminAddress address_;
  std::mutex mutex_;
  net::HttpClient client_;
};

/// In a cluster, a player whose items a command changes is handed to it for a moment, with whatever it rides on.
Result<void> learn_entity_types(World& world, const std::filesystem::path& folder) {
  if (std::error_code unknown;
      world.node() == NodeId{} || !std::filesystem::exists(world::Folder{folder}.game(), unknown))
    return {};
  return rules::read_source(world::Folder{folder}.game())
      .and_then([](const Buffer& source) { return rules::load_game(source); })
      .and_then([&](std::unique_ptr<Game> game) { return world.install(std::move(game)); });
}

/// Polls until `attempt` has had its turn and gives a result.
Result<void> wait_for_turn(const std::filesystem::path& folder,
                           const std::function<std::optional<Result<void>>(std::optional<AdminAddress>)>& attempt) {
  for (auto waited = 0ms;; waited += turn_poll_pause) {
    auto server = AdminAccess::find(folder);
    if (!server && server.error().code != Errc::not_found) return fail(server.error());
    if (auto result = attempt(server.value_or(std::nullopt))) return *result;
    if (waited == mention_waiting_after)
      fmt::print(stderr, "Waiting for another program to finish with '{}'\n", folder.string());
    std::this_thread::sleep_for(turn_poll_pause);
  }
}

}  // namespace

void print_note(std::string_view line) { fmt::print(stderr, "{}\n", line); }

std::uint64_t random_seed() { return std::random_device()(); }

Result<void> create_if_missing(const std::filesystem::path& folder, std::optional<VoxelPos> spawn, std::uint64_t seed,
                               const std::function<void(std::string_view)>& say) {
  if (World::exists(folder)) return {};
  auto created = World::create(folder, {.terrain = {.seed = seed, .shape = varied_land}, .spawn = spawn});
  if (created) say(fmt::format("Made a new world in '{}'", folder.string()));
  return created || created.error().code != Errc::conflict ? created : Result<void>();
}

Result<void> with_world(const std::filesystem::path& folder, const std::function<Result<void>(AdminLink&)>& use) {
  int unreachable = 0;
  return wait_for_turn(folder, [&](std::optional<AdminAddress> server) -> std::optional<Result<void>> {
    if (server) {
      HttpLink link(std::move(*server));
      const auto answer = link.call({"GET", "/admin/world"});
      if (answer) return use(link);
      if (++unreachable < unreachable_tries_max) return std::nullopt;
      return fail(answer.error());
    }

    const auto world = World::open(folder, {.opener = Opener::command, .log = print_note});
    if (!world && world.error().code == Errc::conflict) return std::nullopt;
    if (!world) return fail(world.error());
    LocalLink link(**world);
    const Result<void> used = learn_entity_types(**world, folder).and_then([&] { return use(link); });
    const Result<void> closed = (*world)->close();
    return used ? closed : used;
  });
}

Result<std::string> call_world(const std::filesystem::path& folder, const AdminRequest& request) {
  std::string body;
  const auto call = [&](AdminLink& link) {
    return link.call(request).map([&](std::string got) { body = std::move(got); });
  };
  return with_world(folder, call).map([&] { return std::move(body); });
}

Result<void> tell_world(const std::filesystem::path& folder, const AdminRequest& request) {
  return call_world(folder, request).map([](const std::string&) {});
}

Result<void> with_stopped_world(const std::filesystem::path& folder, const std::function<Result<void>()>& use) {
  return wait_for_turn(folder, [&](const std::optional<AdminAddress>& server) -> std::optional<Result<void>> {
    if (server) return fail(Errc::conflict, "this needs the world to itself: stop its server at " + server->url);
    const Result<void> used = use();
    return !used && used.error().code == Errc::conflict ? std::nullopt : std::optional(used);
  });
}

}  // namespace worldhold::app
