#include <fmt/core.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <csignal>

#include "commands.hpp"
#include "world_link.hpp"
#include "worldhold/net/address.hpp"
#include "worldhold/server/server.hpp"
#include "worldhold/web/page_routes.hpp"

namespace worldhold::app {
namespace {

Result<net::Port> listen_on(const std::string& host_and_port) {
  return net::resolve(host_and_port).and_then(net::bind_port);
}

Result<void> serve(const std::filesystem::path& folder, const std::optional<std::string>& listen,
                   const std::string& record) {
  sigset_t stop_signals;
  sigemptyset(&stop_signals);
  for (const int signal : {SIGINT, SIGTERM}) sigaddset(&stop_signals, signal);
  net::raise_descriptor_limit();
  const auto logger = spdlog::stderr_logger_mt("worldhold");
  logger->set_pattern("%Y-%m-%d %H:%M:%S %v");
  const auto log = [logger](std::string_view line) { logger->log(spdlog::level::info, line); };

  // A port that is taken should leave no new world behind; but of a world that is being served, that is the thing to
  // say.
  std::optional<Result<net::Port>> port;
  if (!World::exists(folder)) {
    if (port = listen_on(listen.value_or(Settings().listen)); !*port) return fail(port->error());
    if (auto created = create_if_missing(folder); !created) return created;
  }
  // Before any thread starts, so that all inherit it and only the wait below hears them.
  pthread_sigmask(SIG_BLOCK, &stop_signals, nullptr);
  auto world = World::open(folder, {.log = log, .record = record});
  if (!world) return fail(world.error());
  if (!port) port = listen_on(listen.value_or((*world)->settings().listen));

  const Result<void> served = std::move(*port).and_then([&](net::Port bound) {
    return server::Server::start(**world, std::move(bound),
                                 {folder, log, web::page_routes((*world)->settings().assets_url)})
        .map([&](std::unique_ptr<server::Server> running) {
          fmt::print("listening {}\n", running->url());
          std::fflush(stdout);
          int signal = 0;
          sigwait(&stop_signals, &signal);
          log("saving and stopping");
        });
  });
  const Result<void> closed = (*world)->close();
  // Or it would stand in the way of the next try.
  if (std::error_code ignored; !served && !record.empty()) std::filesystem::remove(record, ignored);
  return served ? closed : served;
}

}  // namespace

void add_serve(Command& root) {
  Command& command = root.subcommand("serve", "Serve a world until interrupted; a missing one is created");
  const auto& world = command.argument("WORLD", "The world's folder");
  const auto& listen =
      command.option("--listen", "HOST:PORT", "Where to listen, in place of the setting; port 0 picks a free one");
  const auto& record = command.option("--record", "FILE", "Write all inputs to a new file, for `replay`");
  command.action([&] { return serve(world, listen, record.value_or("")); });
}

}  // namespace worldhold::app
