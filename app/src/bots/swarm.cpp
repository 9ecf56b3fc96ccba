#include "swarm.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "saved_edits.hpp"
#include "scenario.hpp"
#include "token_fetcher.hpp"
#include "worldhold/base/fingerprint.hpp"
#include "worldhold/dial/udp_session.hpp"

namespace worldhold::app::bots {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// The bots take their turns in this many groups over a tick, as real clients are spread over it.
constexpr std::uint32_t groups = 16;
constexpr auto server_silence_max = 5s;
constexpr auto settling_max = 10s;
/// Since the last bot joined.
constexpr auto joining_max = 60s;
/// Joining includes being sent the crowd for the first time. What takes longer than this counts as unseen.
constexpr auto first_sight_max = 5s;

double seconds_since(Instant start) { return std::chrono::duration<double>(Clock::now() - start).count(); }

struct Bot {
  enum class Stage : std::uint8_t { joining, playing, dropped };

  Runner runner;
  std::unique_ptr<BotClient> client;
  std::optional<dial::UdpSession> session;
  Stage stage = Stage::joining;
  Instant heard;
  Tick last_tick = 0;
};

class Swarm {
 public:
  Swarm(const SwarmOptions& options, Scenario& scenario, SavedEdits& saved, std::uint64_t seed)
      : options_(options), scenario_(scenario), saved_(saved), random_(seed), witness_(options.count) {}

  Report run() {
    join();
    if (!report_.failure) play();
    if (!report_.failure) settle();
    for (Bot& bot : bots_) {
      if (report_.failure && bot.stage == Bot::Stage::playing) drop(bot, "the run ended early");
      if (bot.session) bot.session->close(scratch_);
      if (const client::Client* whole = bot.client->whole()) report_.corrections += whole->corrections();
    }
    report_.edits_saved = saved_.count();
    report_.findings = witness_.findings();
    report_.tick_seconds = std::chrono::duration<double>(tick_time_).count();
    return report_;
  }

 private:
  void join() {
    const Instant start = due_ = Clock::now();
    const std::string secret = options_.secret ? "the secret of bots: " + *options_.secret : dial::random_secret();
    const std::string run_name = fmt::format("{:08x}", static_cast<std::uint32_t>(random_.next()));
    std::vector<dial::Login> logins;
    report_.verifying = std::min(options_.verifying, options_.count);
    for (std::uint32_t i = 0; i < options_.count; ++i) {
      const Part part = scenario_.cast(i);
      logins.push_back({fmt::format("bot-{}-{}", run_name, i), secret, part.spawn_x, part.spawn_z});
      const bool verifies = std::uint64_t{i} * report_.verifying % options_.count < report_.verifying;
      bots_.push_back({part.runner, verifies ? make_whole_client() : make_light_client()});
    }
    TokenFetcher tokens(options_.url, std::move(logins));
    last_joined_ = start;
    while (!report_.failure && report_.connected < options_.count) {
      for (TokenFetcher::Fetched& fetched : tokens.take()) {
        auto session =
            fetched.token.and_then([](const auto& token) { return dial::UdpSession::open(token, Clock::now()); });
        if (!session) return give_up("a bot could not join", session.error());
        bots_[fetched.bot].session = std::move(*session);
      }
      tick();
      if (Clock::now() - last_joined_ > joining_max)
        give_up("a bot could not join", {Errc::unavailable, "it took over a minute"});
    }
    witness_.begin();
    for (const Instant last = Clock::now();
         !report_.failure && !witness_.all_seen() && Clock::now() < last + first_sight_max;)
      tick();
    witness_.begin();
    report_.join_seconds = seconds_since(start);
  }

  void play() {
    fmt::print(stderr, "running\n");
    const auto add_traffic = [this](std::uint64_t sign) {
      for (const Bot& bot : bots_) {
        report_.datagrams += sign * bot.session->counts().datagrams_received;
        report_.bytes += sign * bot.session->counts().bytes_received;
      }
    };
    add_traffic(-1);
    const Instant start = Clock::now();
    for (running_ = true; !report_.failure && seconds_since(start) < options_.seconds;) tick();
    running_ = false;
    report_.seconds = seconds_since(start);
    add_traffic(1);
  }

  /// Waits for the last answers, and for each bot to hear from the server once more.
  void settle() {
    const Instant start = Clock::now();
    const auto is_silent = [start](const Bot& bot) {
      return bot.stage == Bot::Stage::playing && bot.heard < start + 100ms;
    };
    for (bool settled = false; !settled && !report_.failure && Clock::now() < start + settling_max;) {
      for (int i = 0; i < 4; ++i) tick();
      if (report_.unanswered > 0 || std::any_of(bots_.begin(), bots_.end(), is_silent)) continue;
      report_.edits_missing = 0;
      for (Bot& bot : bots_) {
        client::Client* whole = bot.client->whole();
        if (whole != nullptr && bot.stage == Bot::Stage::playing) report_.edits_missing += saved_.missing_from(*whole);
      }
      settled = report_.edits_missing == 0;
    }
    for (Bot& bot : bots_) {
      if (is_silent(bot)) drop(bot, "the server fell silent");
    }
  }

  void tick() {
    for (std::uint32_t group = 0; group < groups; ++group) {
      std::this_thread::sleep_until(due_ += tick_time_ / groups);
      const Instant now = Clock::now();
      due_ = std::max(due_, now - 4 * tick_time_);
      for (std::uint32_t i = options_.count * group / groups; i < options_.count * (group + 1) / groups; ++i)
        visit(i, now);
      witness_.judge();
    }
    if (report_.connected > 0 &&
        (report_.dropped == options_.count || Clock::now() - last_heard_ > server_silence_max)) {
      give_up("the run ended early", {Errc::unavailable, "the server has gone"});
    }
  }

  void visit(std::uint32_t index, Instant now) {
    Bot& bot = bots_[index];
    if (!bot.session || bot.stage == Bot::Stage::dropped) return;
    BotClient& client = *bot.client;
    bot.session->receive(scratch_, now, [&](Bytes payload) { receive(index, payload, now); });
    while (const auto event = client.poll_event()) take(index, *event);
    if (bot.session->ended()) drop(bot, std::string(describe(bot.session->state())));
    if (bot.stage == Bot::Stage::dropped) return;

    if (const Body* body = client.body()) {
      if (bot.stage == Bot::Stage::joining && client.has_land()) admit(index, now);
      client.steer(bot.runner.next(*body));
      if (running_) report_.unanswered += scenario_.act(index, client);
    }
    bot.session->send(scratch_, now, [&](MutableBytes room) {
      const std::size_t size = client.transmit(room, now);
      return random_.percent(options_.loss_percent) ? 0 : size;
    });
  }

  bool watching() const { return running_ || (report_.connected == options_.count && report_.join_seconds == 0); }

  void admit(std::uint32_t index, Instant now) {
    const protocol::Welcome& welcome = *bots_[index].client->welcome();
    bots_[index].stage = Bot::Stage::playing;
    witness_.introduce(index, welcome.entity);
    tick_time_ = Duration(1s) / std::max<int>(welcome.motion.ticks_per_second, 1);
    report_.range_m = welcome.entity_range_m;
    ++report_.connected;
    last_joined_ = now;
  }

  void receive(std::uint32_t index, Bytes payload, Instant now) {
    Bot& bot = bots_[index];
    last_heard_ = bot.heard = now;
    // The truth and the tick rate are taken before the made-up loss.
    auto own = client::peek_own_state(payload);
    // On a lossy link some states come twice.
    if (own && std::exchange(bot.last_tick, own->tick) == own->tick) own.reset();
    if (own) witness_.record(index, *own);
    report_.states += own && running_ ? 1 : 0;
    if (random_.percent(options_.loss_percent)) return;
    if (const client::Client* whole = bot.client->whole(); whole != nullptr && own && watching())
      witness_.look(index, *whole, own->tick);
    report_.malformed += bot.client->receive(payload, now) ? 0 : 1;
  }

  void take(std::uint32_t index, const client::Event& event) {
    if (const auto* dismissed = std::get_if<client::Dismissed>(&event)) drop(bots_[index], dismissed->reason);
    if (const auto* queued = std::get_if<client::Queued>(&event))
      report_.longest_queue = std::max(report_.longest_queue, queued->place);
    if (const auto* items = std::get_if<client::ItemsAnswered>(&event)) {
      report_.unanswered -= items->verb == ItemVerb::confirm ? 0 : 1;
      report_.trades_saved += scenario_.completes_trade(index, *items) ? 1 : 0;
      if (items->refusal != Refusal::none) ++report_.refusals[std::string(describe(items->refusal))];
    }
    report_.unanswered -= std::holds_alternative<client::EditUnanswered>(event) ? 1 : 0;
    const auto* answer = std::get_if<client::EditAnswered>(&event);
    if (answer == nullptr) return;
    --report_.unanswered;
    if (answer->refusal != Refusal::none) {
      ++report_.refusals[std::string(describe(answer->refusal))];
    } else if (const auto added = saved_.add(answer->edit); !added) {
      give_up("the run ended early", added.error());
    }
  }

  void drop(Bot& bot, const std::string& reason) {
    const Bot::Stage stage = std::exchange(bot.stage, Bot::Stage::dropped);
    if (stage == Bot::Stage::dropped) return;
    if (stage == Bot::Stage::joining) give_up("a bot could not join", {Errc::unavailable, reason});
    ++report_.dropped;
    ++report_.drop_reasons[reason];
  }

  void give_up(std::string_view context, const Error& cause) {
    if (!report_.failure) report_.failure = fail(context, cause).value();
  }

  const SwarmOptions& options_;
  Scenario& scenario_;
  SavedEdits& saved_;
  Random random_;
  Witness witness_;
  Report report_;
  std::vector<Bot> bots_;
  dial::UdpScratch scratch_;
  bool running_ = false;
  Duration tick_time_ = 50ms;
  Instant due_, last_heard_, last_joined_;
};

}  // namespace

Result<Report> run_swarm(const SwarmOptions& options) {
  const std::uint64_t seed =
      options.secret ? fingerprint(bytes_of(*options.secret)) : load<std::uint64_t>(netcode::random_key().data());
  const auto scenario = Scenario::named(options.scenario, options.count, seed);
  if (!scenario) return fail(scenario.error());
  if (const std::uint64_t limit = raise_descriptor_limit(); limit < options.count + 64) {
    return fail(Errc::too_large,
                fmt::format("each bot needs a socket, and this process may open {} files: raise `ulimit -Hn`", limit));
  }
  SavedEdits saved;
  if (const auto opened = options.saved_log ? saved.open_log(*options.saved_log) : Result<void>(); !opened)
    return fail(opened.error());
  return std::make_unique<Swarm>(options, **scenario, saved, seed + 1)->run();
}

}  // namespace worldhold::app::bots
