#include "worldhold/cluster/bus.hpp"

namespace worldhold::cluster {

class LocalExchange::Line final : public Bus {
 public:
  explicit Line(LocalExchange& exchange) : exchange_(exchange) {}
  ~Line() override { exchange_.listeners_.erase(subject_); }

  Result<void> listen(const std::string& subject, Listener listener) override {
    exchange_.listeners_[subject_ = subject] = std::move(listener);
    return {};
  }
  void send(std::string subject, Buffer message) override { exchange_.carry(subject_, subject, message); }

 private:
  LocalExchange& exchange_;
  std::string subject_;
};

std::unique_ptr<Bus> LocalExchange::connect() { return std::make_unique<Line>(*this); }

void LocalExchange::deliver(const std::string& to, Bytes message) {
  if (const auto listener = listeners_.find(to); listener != listeners_.end()) listener->second(message);
}

}  // namespace worldhold::cluster
