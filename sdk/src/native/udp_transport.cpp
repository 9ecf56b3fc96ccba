// wh_connect: the transport that the native library brings.
#include <algorithm>
#include <future>

#include <random>
#include "c_text.hpp"
#include "handle.hpp"
#include "worldhold/dial/join.hpp"
#include "worldhold/dial/udp_session.hpp"

namespace worldhold::sdk {
namespace {

/// Also the longest that wh_destroy waits.
constexpr std::chrono::seconds token_timeout{5};

class UdpTransport {
 public:
  explicit UdpTransport(const wh_options& options)
      : url_(text_or_empty(options.url)),
        login_{text_or_empty(options.name), text_or_empty(options.secret), options.spawn_x, options.spawn_z,
               text_or_empty(options.jwt)} {}

  static UdpTransport& of(void* context) { return *static_cast<UdpTransport*>(context); }

  void open() {
    // The answer to a try that was given up on will do as well.
    if (!token_.valid()) token_ = std::async(std::launch::async, [this] { return fetch_token(); });
  }

  void poll(wh_client* client) {
    const Instant now = std::chrono::steady_clock::now();
    if (token_.valid() && token_.wait_for(Duration{}) == std::future_status::ready) {
      auto session = token_.get().and_then([now](const auto& token) { return dial::UdpSession::open(token, now); });
      if (!session) {
        const auto& [code, message] = session.error();
        return wh_transport_failed(client, message.c_str(), code != Errc::unavailable && code != Errc::io);
      }
      session_.emplace(std::move(*session));
    }
    if (!session_) return;
    session_->receive(scratch_, now, [client](Bytes in) { wh_transport_received(client, in.data(), in.size()); });
    if (session_->ended()) wh_transport_failed(client, std::string(describe(session_->state())).c_str(), false);
  }

  void send(Bytes payload) {
    if (!session_) return;
    session_->send(scratch_, std::chrono::steady_clock::now(), [payload](MutableBytes out) {
      std::copy(payload.begin(), payload.end(), out.begin());
      return payload.size();
    });
  }

  void close() {
    if (session_) session_->close(scratch_);
    session_.reset();
  }

 private:
  Result<netcode::Token> fetch_token() {
    if (!url_.starts_with("http://") && !url_.starts_with("https://")) {
      return fail(Errc::invalid_argument, "'" + url_ + "' is no server's URL, which starts with http:// or https://");
    }
    // After a lost server, another of its cluster is the better guess. The one that was given gets its turn too.
    if (!others_.empty()) {
      const std::string other = others_[std::random_device()() % others_.size()];
      std::erase(others_, other);
      if (auto token = dial::fetch_token(http_, other, login_, token_timeout, &others_)) return token;
    }
    return dial::fetch_token(http_, url_, login_, token_timeout, &others_);
  }

  std::string url_;
  std::vector<std::string> others_;
  dial::Login login_;
  net::HttpClient http_;
  dial::UdpScratch scratch_;
  std::optional<dial::UdpSession> session_;
  std::future<Result<netcode::Token>> token_;  // Last, so that its thread ends before what it uses.
};

}  // namespace
}  // namespace worldhold::sdk

wh_client* wh_connect(const wh_options* options) {
  using Udp = worldhold::sdk::UdpTransport;
  const wh_transport transport{
      .context = new Udp(*options),
      .open = [](void* context) { Udp::of(context).open(); },
      .poll = [](void* context, wh_client* client) { Udp::of(context).poll(client); },
      .send =
          [](void* context, const uint8_t* payload, size_t size) {
            Udp::of(context).send({payload, size});
          },
      .close = [](void* context) { Udp::of(context).close(); },
      .release = [](void* context) { delete &Udp::of(context); },
  };
  wh_client* client = wh_create(&transport, options->thin);
  client->server = worldhold::sdk::text_or_empty(options->url);
  return client;
}

void wh_make_secret(char secret[WH_SECRET_SIZE]) {
  secret[worldhold::dial::random_secret().copy(secret, WH_SECRET_SIZE - 1)] = '\0';
}
