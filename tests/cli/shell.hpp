#pragma once

#include <gmock/gmock.h>
#include <sys/wait.h>

#include <fstream>

#include "worldhold/testing/support.hpp"

namespace worldhold {

struct Ran {
  int status = 0;
  std::string out, err;
};

/// Runs shell lines as a user would, in a fresh folder and with `worldhold` on the path.
class ShellTest : public ::testing::Test {
 protected:
  std::string in_folder(const std::string& line) const {
    const std::string programs = std::filesystem::canonical("/proc/self/exe").parent_path();
    return "cd '" + temp.path().string() + "'; PATH='" + programs + "':$PATH; " + preamble + line;
  }
  Ran run(const std::string& line) const {
    const int status = std::system(in_folder("{ " + line + "\n} >.out 2>.err").c_str());
    return {WEXITSTATUS(status), contents(".out"), contents(".err")};
  }
  /// The output of a line that has to succeed.
  std::string ok(const std::string& line) const {
    const Ran ran = run(line);
    EXPECT_EQ(ran.status, 0) << line << "\n" << ran.err;
    return ran.out;
  }
  /// The complaint of a line that has to fail.
  std::string refused(const std::string& line) const {
    const Ran ran = run(line);
    EXPECT_TRUE(ran.status == 1 || ran.status == 2) << line << " gave " << ran.status;
    return ran.err;
  }
  /// As --since and --until take it.
  std::string now() const { return ok("date -u +%FT%T.%3NZ | tr -d '\\n'"); }
  std::string contents(const std::string& name) const {
    std::ifstream file(temp / name);
    return {std::istreambuf_iterator<char>(file), {}};
  }

  const testing::TempFolder temp;
  std::string preamble;
};

}  // namespace worldhold
