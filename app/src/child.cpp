#include "child.hpp"
#include <fcntl.h>
#include <fmt/core.h>
#include <grp.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <csignal>
#include <fstream>
#include <thread>

namespace worldhold::app {

Result<Child> Child::start(Options options) {
  if (::access(options.command.front().c_str(), X_OK) != 0)
    return fail(Errc::not_found,
                options.command.front() + " is missing: install Debian's postgresql-15 and nats-server");
  std::vector<char*> arguments;
  for (std::string& word : options.command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  const int log = ::open(options.log.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  const pid_t pid = log < 0 ? -1 : ::fork();
  if (pid == 0) {
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, nullptr);
    // In a group of its own, so that Ctrl-C leaves the order of stopping to us.
    const bool ready = ::setpgid(0, 0) == 0 && ::dup2(log, STDOUT_FILENO) >= 0 && ::dup2(log, STDERR_FILENO) >= 0 &&
                       ::chdir("/") == 0 &&
                       (!options.unprivileged || ::geteuid() != 0 ||
                        (::setgroups(0, nullptr) == 0 && ::setgid(nobody) == 0 && ::setuid(nobody) == 0));
    if (ready && ::prctl(PR_SET_PDEATHSIG, options.stop_signal) == 0) ::execv(arguments.front(), arguments.data());
    ::_exit(1);
  }
  const int cause = errno;
  ::close(log);
  if (pid < 0)
    return fail(Errc::io,
                fmt::format("cannot start {}: {}", options.command.front(), std::generic_category().message(cause)));
  return Child(std::move(options), pid);
}

Child::~Child() {
  if (pid_ != 0 && ::kill(pid_, options_.stop_signal) == 0) ::waitpid(pid_, nullptr, 0);
}

std::string Child::output() const {
  std::ifstream file(options_.log);
  return {std::istreambuf_iterator<char>(file), {}};
}

tl::unexpected<Error> Child::failure() const {
  const std::string text = output();
  return fail(Errc::io, fmt::format("{} has failed:\n{}", options_.command.front(),
                                    text.substr(text.size() - std::min<std::size_t>(text.size(), 1000))));
}

Result<void> Child::finish() {
  int status = -1;
  ::waitpid(std::exchange(pid_, 0), &status, 0);
  return status == 0 ? Result<void>() : failure();
}

Result<std::string> Child::await(std::string_view marker) {
  while (::waitpid(pid_, nullptr, WNOHANG) == 0) {
    const std::string text = output();
    if (const std::size_t start = text.find(marker), end = text.find('\n', start); end != std::string::npos)
      return text.substr(start + marker.size(), end - start - marker.size());
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  pid_ = 0;
  return failure();
}

}  // namespace worldhold::app
