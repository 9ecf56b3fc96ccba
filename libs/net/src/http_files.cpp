#include "worldhold/net/http_files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <charconv>

#include "http_text.hpp"

namespace worldhold::net {

std::string content_type_of(const std::filesystem::path& file) {
  static constexpr std::pair<std::string_view, std::string_view> types[] = {
      {".html", "text/html; charset=utf-8"},
      {".js", "text/javascript; charset=utf-8"},
      {".mjs", "text/javascript; charset=utf-8"},
      {".css", "text/css; charset=utf-8"},
      {".txt", "text/plain; charset=utf-8"},
      {".json", "application/json"},
      {".map", "application/json"},
      {".wasm", "application/wasm"},
      {".svg", "image/svg+xml"},
      {".png", "image/png"},
      {".jpg", "image/jpeg"},
      {".jpeg", "image/jpeg"},
      {".webp", "image/webp"},
      {".ico", "image/x-icon"},
      {".woff2", "font/woff2"},
  };
  const std::string extension = file.extension();
  for (const auto& [ending, type] : types) {
    if (same_ignoring_case(ending, extension)) return std::string(type);
  }
  return "application/octet-stream";
}

namespace {

std::optional<std::uint64_t> whole_number(std::string_view text) {
  std::uint64_t value = 0;
  const auto [end, status] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (status == std::errc::invalid_argument || end != text.data() + text.size()) return std::nullopt;
  return status == std::errc{} ? value : UINT64_MAX;
}

struct ByteRange {
  std::uint64_t begin;
  std::uint64_t end;
};

/// Nothing for a header that is malformed or names several ranges, since a server may ignore those.
std::optional<ByteRange> parse_range(std::string_view header, std::uint64_t size) {
  constexpr std::string_view unit = "bytes=";
  const std::size_t dash = header.find('-');
  if (!same_ignoring_case(header.substr(0, unit.size()), unit) || dash == std::string_view::npos) return std::nullopt;
  const auto first = whole_number(header.substr(unit.size(), dash - unit.size()));
  const auto last = whole_number(header.substr(dash + 1));
  if (dash == unit.size() && last) return ByteRange{size - std::min(*last, size), size};
  if (first && dash + 1 == header.size()) return ByteRange{*first, size};
  if (first && last && *first <= *last) return ByteRange{*first, *last < size ? *last + 1 : size};
  return std::nullopt;
}

}  // namespace

HttpResponse serve_file(const HttpRequest& request, const std::filesystem::path& folder, std::string_view relative) {
  std::string name = fmt::format("/{}", relative);
  if (name.find("/.") != std::string::npos || name.find('\0') != std::string::npos) {
    return plain_response(404, "there is no such file");
  }
  if (name.ends_with('/')) name += "index.html";
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  Descriptor file(::open((folder.string() + name).c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!file && errno != ENOENT && errno != ENOTDIR && errno != ENAMETOOLONG) {
    return plain_response(500, "cannot open the file: " + std::generic_category().message(errno));
  }
  struct stat facts {};
  if (!file || ::fstat(file.get(), &facts) != 0 || !S_ISREG(facts.st_mode)) {
    return plain_response(404, "there is no such file");
  }

  const auto size = static_cast<std::uint64_t>(facts.st_size);
  const std::string etag = fmt::format("\"{:x}-{:x}-{:x}\"", facts.st_mtim.tv_sec, facts.st_mtim.tv_nsec, size);
  HttpResponse response{.content_type = content_type_of(name), .headers = {{"ETag", etag}, {"Accept-Ranges", "bytes"}}};
  const std::string_view cached = find_field(request.headers, "If-None-Match").value_or("");
  if (cached == "*" || cached.find(etag) != std::string_view::npos) {
    response.status = 304;
    return response;
  }

  std::optional<ByteRange> range = parse_range(find_field(request.headers, "Range").value_or(""), size);
  if (request.method != "GET" || find_field(request.headers, "If-Range").value_or(etag) != etag) range.reset();
  if (range && range->begin >= range->end) {
    return plain_response(416, "the range lies outside the file", {{"Content-Range", fmt::format("bytes */{}", size)}});
  }
  if (range) {
    response.status = 206;
    response.headers.emplace_back("Content-Range", fmt::format("bytes {}-{}/{}", range->begin, range->end - 1, size));
  }
  const ByteRange part = range.value_or(ByteRange{0, size});
  response.file = {std::make_shared<const Descriptor>(std::move(file)), part.begin, part.end - part.begin};
  return response;
}

}  // namespace worldhold::net
