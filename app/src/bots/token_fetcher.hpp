#pragma once

#include <atomic>
#include <mutex>
#include <thread>
#include <vector>

#include "worldhold/dial/join.hpp"

namespace worldhold::app::bots {

/// Signs the bots in on a few threads, so that those already in the world keep playing meanwhile.
class TokenFetcher {
 public:
  struct Fetched {
    std::uint32_t bot;
    Result<netcode::Token> token;
  };

  TokenFetcher(std::string url, std::vector<dial::Login> logins);

  /// Those that have come since the last call. After an error no more are fetched.
  std::vector<Fetched> take();

 private:
  void run(const std::stop_token& stop);

  std::string url_;
  std::vector<dial::Login> logins_;
  std::atomic<std::uint32_t> next_ = 0;
  std::mutex mutex_;
  std::vector<Fetched> fetched_;  // Guarded by mutex_.
  std::vector<std::jthread> threads_;
};

}  // namespace worldhold::app::bots
