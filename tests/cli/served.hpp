#pragma once

#include <csignal>
#include <cstdio>

#include "shell.hpp"

namespace worldhold {

/// A shell test with `worldhold serve` running beside it. Lines find the server's address in $URL.
class ServedTest : public ShellTest {
 protected:
  void TearDown() override { stop(SIGKILL); }

  void serve(const std::string& arguments = "w", const std::string& listen = "127.0.0.1:0") {
    output_ =
        popen(in_folder("echo $$; exec worldhold serve --listen " + listen + " " + arguments + " 2>>log").c_str(), "r");
    char address[128] = "";
    ASSERT_EQ(std::fscanf(output_, "%d listening %127s", &pid, address), 2) << contents("log");
    url = address;
    setenv("URL", address, 1);
  }
  /// Returns the server's status, as wait() gives it.
  int stop(int signal) {
    if (output_ == nullptr) return 0;
    kill(pid, signal);
    return pclose(std::exchange(output_, nullptr));
  }
  /// Runs the line until it succeeds, for up to a minute.
  void eventually(const std::string& line) const {
    ok("for try in $(seq 600); do { " + line + "; } && exit; sleep 0.1; done; exit 1");
  }

  pid_t pid = 0;
  std::string url;

 private:
  std::FILE* output_ = nullptr;
};

}  // namespace worldhold
