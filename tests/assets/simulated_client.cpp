#include "simulated_client.hpp"

#include <fstream>

namespace worldhold::testing {

using namespace std::chrono_literals;

Answer right_answer(const fs::path& out, const assets::Get& get) {
  const fs::path path = out / get.path.substr(0, get.path.find('?'));
  if (!fs::is_regular_file(path)) return {.status = 404};
  if (get.size == 0) return {.status = 200, .body = file_text(path)};
  if (get.offset >= fs::file_size(path)) return {.status = 416};
  std::string body(std::min(get.size, fs::file_size(path) - get.offset), 0);
  std::ifstream(path, std::ios::binary).seekg(std::streamoff(get.offset)).read(body.data(), std::ssize(body));
  return {.offset = get.offset, .body = std::move(body)};
}

SimulatedClient::SimulatedClient(const Site& site, std::uint64_t cache_bytes, assets::FetchOptions options)
    : out_(site.out), cache_(must(packs::DiskCache::open(site.cache, cache_bytes))) {
  options.source = "site/";
  fetcher = std::make_unique<assets::Fetcher>(assets::Host{algorithms_, *this, *cache_}, std::move(options));
}

std::shared_ptr<Haul> SimulatedClient::begin(assets::Request request) {
  auto haul = std::make_shared<Haul>();
  job = fetcher->start(std::move(request), haul);
  return haul;
}

std::shared_ptr<Haul> SimulatedClient::begin_asset(const std::string& name, assets::Priority priority) {
  return begin({.names = {name}, .priority = priority});
}

Haul SimulatedClient::finish(const std::shared_ptr<Haul>& haul) {
  run_until([&] { return haul->outcome.has_value(); });
  return *haul;
}

void SimulatedClient::run_for(Duration duration) {
  run_until([&, end = now + duration] { return now >= end; });
}

// It pumps only after an event or at the deadline, as a host would, so a lost wake-up shows as a hang.
void SimulatedClient::run_until(const std::function<bool()>& condition) {
  constexpr Duration step = 5ms;
  std::optional<Instant> deadline = now;
  for (const Instant end = now + 10min; !condition();) {
    if (deadline && *deadline <= now) {
      deadline = fetcher->pump(now);
      continue;
    }
    if ((now += step) > end) throw std::runtime_error("the fetcher hangs");
    std::vector<assets::TransferId> due;
    for (const auto& [id, flight] : flights_) {
      const bool silent = flight.answer.stalls && flight.replied && flight.sent == flight.answer.breaks_at;
      if (flight.arrives <= now && !silent) due.push_back(id);
    }
    for (const assets::TransferId id : due) deliver(id, bytes_per_second / (1s / step) / due.size());
    if (!due.empty()) deadline = now;
  }
}

void SimulatedClient::start(assets::TransferId id, const assets::Get& get) {
  gets.push_back(get);
  Answer answer = right_answer(out_, get);
  if (fault) fault(get, answer);
  flights_[id] = {std::move(answer), now + 50ms};
}

void SimulatedClient::deliver(assets::TransferId id, std::size_t budget) {
  const auto end = [&](const char* failure) {
    if (flights_.erase(id) != 0) fetcher->handle_end(id, failure, now);
  };
  if (!online) return end("the network is down");
  Flight& flight = flights_.at(id);
  const Answer& answer = flight.answer;
  if (!std::exchange(flight.replied, true)) {
    fetcher->handle_reply(id, {answer.status, answer.offset, std::chrono::seconds{answer.retry_after_seconds}}, now);
  }
  if (!flights_.contains(id)) return;
  const std::string part = answer.body.substr(flight.sent, std::min(budget, answer.breaks_at - flight.sent));
  flight.sent += part.size();
  const bool whole = flight.sent == answer.body.size();
  const bool broken = flight.sent == answer.breaks_at && !answer.stalls;
  fetcher->handle_data(id, bytes_of(part), now);
  if (whole || broken) end(whole ? "" : "the connection broke");
}

}  // namespace worldhold::testing
