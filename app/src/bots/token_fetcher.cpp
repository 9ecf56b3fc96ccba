#include "token_fetcher.hpp"

namespace worldhold::app::bots {

TokenFetcher::TokenFetcher(std::string url, std::vector<dial::Login> logins)
    : url_(std::move(url)), logins_(std::move(logins)) {
  constexpr std::size_t threads_max = 6;
  while (threads_.size() < std::min(threads_max, logins_.size())) {
    threads_.emplace_back([this](const std::stop_token& stop) { run(stop); });
  }
}

void TokenFetcher::run(const std::stop_token& stop) {
  net::HttpClient http;
  for (std::uint32_t bot = next_++; bot < logins_.size() && !stop.stop_requested(); bot = next_++) {
    Result<netcode::Token> token = dial::fetch_token(http, url_, logins_[bot]);
    if (!token) next_ = static_cast<std::uint32_t>(logins_.size());
    const std::lock_guard lock(mutex_);
    fetched_.push_back({bot, std::move(token)});
  }
}

std::vector<TokenFetcher::Fetched> TokenFetcher::take() {
  const std::lock_guard lock(mutex_);
  return std::exchange(fetched_, {});
}

}  // namespace worldhold::app::bots
