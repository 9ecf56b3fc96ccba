#include "worldhold/net/websocket_client.hpp"

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/websocket/stream.hpp>

#include "worldhold/net/address.hpp"

namespace worldhold::net {
namespace {

using Tcp = boost::asio::ip::tcp;
using BeastError = boost::system::error_code;

/// Beast's whole client, so that our own framing is tested against another's.
class BeastWebSocketClient final : public WebSocketClient {
 public:
  Result<void> open(const Address& server, std::string_view path, const Fields& headers) {
    namespace ip = boost::asio::ip;
    namespace websocket = boost::beast::websocket;
    const ip::address_v6 v6(server.ip);
    const ip::address address = server.is_v4() ? ip::address(ip::make_address_v4(ip::v4_mapped, v6)) : v6;
    BeastError error;
    stream_.next_layer().connect({address, server.port}, error);
    if (error) return fail(Errc::unavailable, "cannot connect to " + to_string(server) + ": " + error.message());
    stream_.next_layer().set_option(Tcp::no_delay(true), error);

    stream_.binary(true);
    stream_.set_option(websocket::stream_base::decorator([headers](websocket::request_type& request) {
      for (const auto& [name, value] : headers) request.set(name, value);
    }));
    // Only the asynchronous handshake gives the response of a refusal.
    websocket::response_type response;
    stream_.async_handshake(response, to_string(server), path, [&](const BeastError& outcome) { error = outcome; });
    io_.run();
    if (error == websocket::error::upgrade_declined) {
      return fail(Errc::denied,
                  "the upgrade was refused with " + std::to_string(response.result_int()) + ": " + response.body());
    }
    if (error) return fail(Errc::io, "the upgrade failed: " + error.message());
    return {};
  }

  Result<void> send(Bytes message) override {
    std::optional<BeastError> outcome;
    stream_.async_write(boost::asio::buffer(message.data(), message.size()),
                        [&](const BeastError& error, std::size_t /*size*/) { outcome = error; });
    io_.restart();
    while (!outcome) io_.run_one();
    if (*outcome) return closed(*outcome);
    return {};
  }

  Result<Buffer> receive(Duration timeout) override {
    // A read that outlasts the timeout stays pending, since cancelling it would spoil the stream.
    if (!std::exchange(reading_, true)) {
      arrived_ = false;
      stream_.async_read(input_, [this](const BeastError& error, std::size_t /*size*/) {
        read_error_ = error;
        arrived_ = true;
      });
    }
    const Instant deadline = std::chrono::steady_clock::now() + timeout;
    io_.restart();
    io_.poll();
    while (!arrived_) {
      if (io_.run_one_until(deadline) == 0) return fail(Errc::unavailable, "no message came in time");
    }
    reading_ = false;
    if (read_error_) return closed(read_error_);
    const auto* first = static_cast<const std::uint8_t*>(input_.cdata().data());
    Buffer message(first, first + input_.size());
    input_.clear();
    return message;
  }

 private:
  tl::unexpected<Error> closed(const BeastError& error) const {
    const std::string reason = stream_.reason().reason.c_str();
    return fail(Errc::io, "the connection was closed: " + (reason.empty() ? error.message() : reason));
  }

  boost::asio::io_context io_{1};
  boost::beast::websocket::stream<Tcp::socket, /*deflateSupported=*/false> stream_{io_};
  boost::beast::flat_buffer input_;
  BeastError read_error_;
  bool reading_ = false;
  bool arrived_ = false;
};

}  // namespace

Result<std::unique_ptr<WebSocketClient>> WebSocketClient::connect(const Address& server, std::string_view path,
                                                                  const Fields& headers) {
  auto client = std::make_unique<BeastWebSocketClient>();
  if (Result<void> opened = client->open(server, path, headers); !opened) return fail(opened.error());
  return std::unique_ptr<WebSocketClient>(std::move(client));
}

}  // namespace worldhold::net
