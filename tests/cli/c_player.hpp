#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <thread>
#include "worldhold.h"

namespace worldhold {

/// A player on the C ABI.
class CPlayer {
 public:
  CPlayer(const std::string& url, wh_options options) {
    options.url = url.c_str();
    options.secret = "a secret of some length";
    client = wh_connect(&options);
  }
  ~CPlayer() { wh_destroy(client); }

  /// Keeps the client going until `holds` does, for up to a minute.
  void until(const std::function<bool()>& holds) {
    for (int round = 0; !holds(); ++round) {
      if (round == 12'000) throw std::runtime_error("waited in vain");
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
      wh_update(client);
    }
  }

  wh_event next(wh_event_kind kind) {
    wh_event event{};
    until([&] {
      while (wh_poll_event(client, &event)) {
        if (event.kind == kind) return true;
      }
      return false;
    });
    return event;
  }

  wh_client* client;
};

}  // namespace worldhold
