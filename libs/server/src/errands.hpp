#pragma once

#include <condition_variable>
#include <deque>
#include <thread>
#include "worldhold/model/mailbox.hpp"
#include "worldhold/world/world.hpp"

namespace worldhold::server {

/// Runs what a game has asked to be done outside the world, on threads that start with the first such errand.
class Errands {
 public:
  Errands(World& world, std::function<void(std::string_view)> log) : world_(world), log_(std::move(log)) {}

  // For the tick's thread.
  void post(const std::vector<Errand>& errands);
  void take_replies(Commands& commands) { replies_.collect(commands.replies); }

 private:
  void work(const std::stop_token& stop);
  void reply(const Errand& errand, std::int32_t status, std::string body);

  World& world_;
  std::function<void(std::string_view)> log_;
  worldhold::Mailbox<WebReply> replies_;
  std::mutex mutex_;
  std::condition_variable_any posted_;
  std::deque<Errand> waiting_;  // Guarded by mutex_.
  std::vector<std::jthread> threads_;
};

}  // namespace worldhold::server
