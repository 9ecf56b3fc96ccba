#include "assets_fetching.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "json.hpp"
#include "worldhold/packs/disk_cache.hpp"
#include "worldhold/packs/fetcher.hpp"
#include "worldhold/packs/folder_writer.hpp"

namespace worldhold::app {
namespace {

using assets::Request;
using namespace std::chrono_literals;

/// What the three commands share: where the assets are, whose they have to be, and which of them are meant.
struct AssetChoice {
  explicit AssetChoice(Command& command)
      : source(command.argument("URL", "The published folder: its URL, or its path")),
        names(command.arguments("NAME", 0, "Assets, or folders with a slash at the end (everything)")),
        zone(command.option("--zone", "ZONE", "The assets of this zone, in place of names")),
        key(command.option("--key", "KEY", "The public key that `assets publish` printed")),
        connections(command.integer("--connections", 8, 1, 64, "Requests at a time")) {}

  Request request(Request::Goal goal) const {
    if (zone) return {Request::Scope::zones, {*zone}, goal};
    return {names.empty() ? Request::Scope::everything : Request::Scope::assets, names, goal};
  }

  /// With the newest version, or else with a warning and the one in the cache.
  Result<std::unique_ptr<packs::Fetcher>> connect(packs::FetcherOptions options) const {
    if (zone && !names.empty()) return fail(Errc::invalid_argument, "give names or --zone, not both");
    options.fetch = {.source = source, .connections = static_cast<int>(connections)};
    if (key) {
      const auto parsed = assets::parse_public_key(*key);
      if (!parsed) return fail("--key", parsed.error());
      options.fetch.key = *parsed;
    }
    auto fetcher = packs::Fetcher::open(std::move(options));
    if (!fetcher) return fetcher;
    const auto settled = (*fetcher)->settle().wait();
    if (settled) return fetcher;
    const Errc code = settled.error().code;
    const assets::Version cached = (*fetcher)->status().version;
    if (cached == 0 || code == Errc::denied || code == Errc::corrupt || code == Errc::too_new)
      return fail(settled.error());
    fmt::print(stderr, "warning: {}; going on with version {} from the cache\n", settled.error().message, cached);
    return fetcher;
  }

  const std::string& source;
  const std::vector<std::string>& names;
  const std::optional<std::string>& zone;
  const std::optional<std::string>& key;
  const std::int64_t& connections;
};

/// A line that a terminal's progress bar does not run into.
void print_failure(const Error& error) {
  fmt::print(stderr, "{}failed: {}\n", isatty(STDERR_FILENO) != 0 ? "\r\033[K" : "", error.message);
}

class FailurePrinter : public assets::Receiver {
 public:
  void failed(const assets::Asset& /*asset*/, const Error& error) override { print_failure(error); }
};

class NamePrinter final : public FailurePrinter {
 public:
  Result<void> begin(const assets::Asset& asset) override {
    fmt::print("{}\t{}\n", asset.size, asset.name);
    return {};
  }
};

Result<assets::Progress> outcome_of(const packs::Handle& job) {
  const Result<void> outcome = job.wait();
  const assets::Progress progress = job.progress();
  if (outcome) return progress;
  if (progress.failures == 0) return fail(outcome.error());
  return fail(outcome.error().code, fmt::format("{} failed, as listed above; {} of {} assets were gone through",
                                                progress.failures, progress.assets_done, progress.assets_total));
}

/// A bar on a terminal, and a line now and then in a log.
Result<assets::Progress> follow(const packs::Handle& job) {
  const bool terminal = isatty(STDERR_FILENO) != 0;
  while (!job.wait_for(terminal ? 100ms : 2s)) {
    const assets::Progress now = job.progress();
    const std::uint64_t percent = now.bytes_done * 100 / std::max<std::uint64_t>(now.bytes_total, 1);
    fmt::print(stderr, "{}[{:<25}] {:3}%  {} of {}, {} of {} assets{}", terminal ? "\r" : "",
               std::string(percent / 4, '='), percent, size_text(now.bytes_done), size_text(now.bytes_total),
               now.assets_done, now.assets_total, terminal ? "\033[K" : "\n");
  }
  if (terminal) fmt::print(stderr, "\r\033[K");
  return outcome_of(job);
}

/// A cache that is too small has evicted the first assets for the last.
Result<void> check_all_stayed(packs::Fetcher& fetcher, const Request& request) {
  Request again = request;
  again.goal = Request::Goal::check;
  if (fetcher.start(std::move(again)).wait()) return {};
  return fail(Errc::disk_full, "the assets do not all fit in the cache: raise --cache-mb");
}

}  // namespace

std::string size_text(std::uint64_t bytes) {
  if (bytes < 1000) return fmt::format("{} B", bytes);
  auto size = static_cast<double>(bytes) / 1000;
  const char* unit = "kMGTPE";
  for (; size >= 999.95; size /= 1000) ++unit;
  return fmt::format("{:.1f} {}B", size, *unit);
}

void add_assets_fetch(Command& assets) {
  Command& command = assets.subcommand("fetch", "Download assets into a cache, and from there into a folder");
  const AssetChoice choice(command);
  const auto& cache = command.option("--cache", "DIR", "The cache; required");
  const auto& cache_mb = command.integer("--cache-mb", 0, 0, 1 << 30, "The cache's size cap in MiB; 0 means none");
  const auto& to = command.option("--to", "DIR", "Also write the assets here as files");
  const auto& pin = command.flag("--pin", "Keep the zone from eviction, for offline use");
  const auto& json = command.flag("--json", "Print the result as JSON");
  command.action([&, choice]() -> Result<void> {
    if (cache.value_or("").empty()) return fail(Errc::invalid_argument, "--cache DIR is required");
    if (pin && !choice.zone) return fail(Errc::invalid_argument, "--pin needs --zone");
    const std::uint64_t cap = cache_mb == 0 ? packs::DiskCache::unlimited : static_cast<std::uint64_t>(cache_mb) << 20;
    const auto connected = choice.connect({.cache = *cache, .cache_bytes_max = cap});
    if (!connected) return fail(connected.error());
    packs::Fetcher& fetcher = **connected;
    const auto receiver = to ? packs::write_to_folder(*to, print_failure) : std::make_shared<FailurePrinter>();
    if (!receiver) return fail(receiver.error());

    if (pin) {
      const packs::Handle pinning = fetcher.pin(*choice.zone);
      if (!follow(pinning)) return pinning.wait();
    }
    const Request request = choice.request(to ? Request::Goal::deliver : Request::Goal::store);
    const auto done = follow(fetcher.start(request, *receiver));
    if (!done) return fail(done.error());
    if (auto stayed = to || cache_mb == 0 ? Result<void>() : check_all_stayed(fetcher, request); !stayed) return stayed;

    const assets::FetchStatus status = fetcher.status();
    if (json) {
      const Json report{{"version", done->version},
                        {"assets", done->assets_done},
                        {"bytes", done->bytes_done},
                        {"bytes_received", status.bytes_received},
                        {"requests", status.requests}};
      fmt::print("{}\n", report.dump());
    } else {
      fmt::print("version {}: {} assets, {}; received {} in {} requests\n", done->version, done->assets_done,
                 size_text(done->bytes_done), size_text(status.bytes_received), status.requests);
    }
    return {};
  });
}

void add_assets_ls(Command& assets) {
  Command& command = assets.subcommand("ls", "List the current version: a size, a tab and a name on each line");
  command.action([choice = AssetChoice(command)] {
    return choice.connect({}).and_then([&](const std::unique_ptr<packs::Fetcher>& fetcher) {
      return outcome_of(fetcher->start(choice.request(Request::Goal::list), std::make_shared<NamePrinter>()))
          .map([](const assets::Progress&) {});
    });
  });
}

void add_assets_verify(Command& assets) {
  Command& command = assets.subcommand("verify", "Check the signature, and every byte of the current version");
  command.action([choice = AssetChoice(command)] {
    return choice.connect({}).and_then([&](const std::unique_ptr<packs::Fetcher>& fetcher) {
      return follow(fetcher->start(choice.request(Request::Goal::deliver), std::make_shared<FailurePrinter>()))
          .map([&](const assets::Progress& done) {
            fmt::print("version {}: {} assets, {}, all sound\nsigned by {}\n", done.version, done.assets_done,
                       size_text(done.bytes_done), assets::to_hex(fetcher->status().key.value_or(assets::PublicKey{})));
          });
    });
  });
}

}  // namespace worldhold::app
