#include "game_service.hpp"
#include <condition_variable>
#include "worldhold/rules/rules.hpp"

namespace worldhold::server {

Result<std::unique_ptr<GameService>> GameService::start(World& world, const ServerOptions& options) {
  auto service = std::make_unique<GameService>(world, options);
  if (const auto installed = service->refresh(); !installed) return fail("the world's game", installed.error());
  service->thread_ = std::jthread([self = service.get()](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::string last_error;
    while (!std::condition_variable_any().wait_for(lock, stop, std::chrono::milliseconds(500),
                                                   [&] { return stop.stop_requested(); })) {
      const auto installed = self->refresh();
      if (installed.value_or(false)) self->log_("the game is reloaded");
      if (!installed && installed.error().message != last_error)
        self->log_("the old rules stay, since the new ones fail: " + installed.error().message);
      last_error = installed ? "" : installed.error().message;
    }
  });
  return service;
}

Result<bool> GameService::refresh() {
  if (std::error_code unknown; tried_.empty() && !std::filesystem::exists(folder_, unknown)) return false;
  auto source = rules::read_source(folder_);
  if (!source) return fail(source.error());
  if (*source == tried_) return false;
  tried_ = std::move(*source);
  return rules::load_game(tried_)
      .and_then([this](std::unique_ptr<Game> game) { return world_.install(std::move(game)); })
      .map([] { return true; });
}

}  // namespace worldhold::server
