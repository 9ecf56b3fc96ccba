#include "link.hpp"

#include <algorithm>

namespace worldhold::assets {

TransferId Link::start(const Get& get) {
  http_.start(++last_id_, get);
  return last_id_;
}

Duration Link::backoff(int failures) {
  return options_.backoff * (1 << std::clamp(failures - 1, 0, 5)) * random_.between(75, 125) / 100;
}

std::string Link::fresh_query() { return "?fresh=" + std::to_string(random_.next()); }

Error Link::error(Errc code, std::string_view path, const std::string& cause) const {
  return {code, options_.source + std::string(path) + ": " + cause};
}

Setback Link::cut(std::string_view path, const std::string& cause) const {
  return {Setback::Kind::cut, error(Errc::unavailable, path, cause)};
}

Setback Link::stalled(std::string_view path) const { return cut(path, "the transfer stalled"); }

std::optional<Setback> Link::judge(std::string_view path, const Reply& reply) const {
  if (reply.status == 200 || reply.status == 206) return std::nullopt;
  std::string cause = !reply.reason.empty() ? reply.reason : "HTTP " + std::to_string(reply.status);
  if (reply.status == 429 || reply.retry_after.count() > 0) {
    const auto wait = std::min<std::chrono::seconds>(reply.retry_after, std::chrono::hours{1});
    if (wait.count() > 0) cause += ", retry after " + std::to_string(reply.retry_after.count()) + " s";
    return Setback{Setback::Kind::throttled, error(Errc::unavailable, path, cause), wait};
  }
  if (reply.status >= 500 || reply.status == 408) {
    return Setback{Setback::Kind::server, error(Errc::unavailable, path, cause)};
  }
  // S3 answers 403 for a file that is not there, so all of these may mean that a version was pruned.
  return Setback{Setback::Kind::refused, error(Errc::not_found, path, cause)};
}

}  // namespace worldhold::assets
