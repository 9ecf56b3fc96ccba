#pragma once

#include <cstdio>

#include "worldhold/testing/support.hpp"

namespace worldhold::testing {

/// A PostgreSQL server that lasts as long as this object.
class Postgres {
 public:
  Postgres() { start(); }
  struct StandbyOf {
    const Postgres& primary;
  };
  explicit Postgres(StandbyOf of) { url_ = control("standby", of.primary.folder().string()); }
  ~Postgres() { (void)try_control("stop", ""); }

  const std::string& url() const { return url_; }
  const std::filesystem::path& folder() const { return folder_.path(); }
  void start() { url_ = control("start", "shared_buffers=16MB"); }
  void kill() const { control("kill"); }
  void promote() const { control("promote"); }

 private:
  Result<std::string> try_control(const std::string& action, const std::string& argument) const {
    const std::string line = "'" + script_ + "' " + action + " " + folder().string() + " " + argument;
    FILE* output = popen(line.c_str(), "r");
    char text[512] = {};
    const bool printed = std::fgets(text, sizeof text, output) != nullptr;
    if (pclose(output) != 0) return fail(Errc::io, line + " failed");
    return std::string(text, printed ? std::string_view(text).find('\n') : 0);
  }
  std::string control(const std::string& action, const std::string& argument = "") const {
    return must(try_control(action, argument));
  }

  const std::string script_ = project_root() / "scripts/postgres";
  TempFolder folder_;
  std::string url_;
};

/// The server that scripts/test has started, or else one for this process.
inline std::string shared_postgres() {
  if (const char* url = std::getenv("WORLDHOLD_TEST_POSTGRES")) return url;
  static const Postgres own;
  return own.url();
}

}  // namespace worldhold::testing
