#include "bot_client.hpp"

#include <algorithm>

namespace worldhold::app::bots {
namespace {

class WholeClient final : public BotClient {
 public:
  bool receive(Bytes payload, Instant now) override { return client_.receive(payload, now); }
  std::size_t transmit(MutableBytes out, Instant now) override {
    client_.world().take_changed();
    return client_.transmit(out, now);
  }
  void steer(const Input& input) override { client_.steer(input); }
  bool edit(VoxelPos pos, MaterialId material) override { return client_.edit(pos, material).has_value(); }
  bool use_items(ItemAction action) override { return client_.use_items(std::move(action)).has_value(); }
  const client::Belongings& belongings() const override { return client_.belongings(); }
  std::optional<client::Event> poll_event() override { return client_.poll_event(); }
  const std::optional<protocol::Welcome>& welcome() const override { return client_.welcome(); }
  const Body* body() const override { return client_.body(); }
  bool has_land() const override { return client_.land_complete(); }
  client::Client* whole() override { return &client_; }

 private:
  client::Client client_;
};

class LightClient final : public BotClient, private client::Connection::Listener {
 public:
  bool receive(Bytes payload, Instant now) override { return connection_.receive(payload, now, *this); }
  std::size_t transmit(MutableBytes out, Instant now) override {
    while (body() != nullptr && !wanted_.empty() && asked_ < protocol::chunks_wanted_max) {
      const ChunkPos pos = wanted_.pop_front();
      const std::int64_t range = welcome_->terrain_range_m;
      if (distance_squared(voxels_of(pos), voxel_of(own_.body.feet)) > range * range) continue;
      connection_.send(protocol::WantChunk{pos});
      ++asked_;
    }
    return connection_.transmit(out, now);
  }
  void steer(const Input& input) override { connection_.steer(input); }
  bool edit(VoxelPos pos, MaterialId material) override {
    unanswered_.push_back({++last_request_, pos, material});
    connection_.send(unanswered_.back());
    return true;
  }
  bool use_items(ItemAction action) override {
    return belongings_.ask(++last_request_, std::move(action), connection_).has_value();
  }
  const client::Belongings& belongings() const override { return belongings_; }

  std::optional<client::Event> poll_event() override {
    return events_.empty() ? std::nullopt : std::optional(events_.pop_front());
  }
  const std::optional<protocol::Welcome>& welcome() const override { return welcome_; }
  const Body* body() const override { return welcome_ && own_.tick != 0 ? &own_.body : nullptr; }
  bool has_land() const override { return listed_ && wanted_.empty() && asked_ == 0; }
  client::Client* whole() override { return nullptr; }

 private:
  bool on_state(const client::StateSections& state) override {
    if (state.own.tick > own_.tick) own_ = state.own;
    return true;
  }
  bool on_pages(Tick /*tick*/, Bytes /*pages*/) override { return true; }

  void on_message(const protocol::ServerMessage& message) override {
    std::visit([this](const auto& fields) { handle(fields); }, message);
  }

  void handle(const protocol::Welcome& welcome) { welcome_ = welcome; }
  void handle(const protocol::Goodbye& goodbye) { events_.push_back(client::Dismissed{std::string(goodbye.reason)}); }
  void handle(const protocol::SectorListing& listing) {
    listed_ = true;
    for (const auto& chunk : listing.chunks) wanted_.push_back(protocol::chunk_at(listing.sector, chunk.place));
  }
  void handle(const protocol::ChunkData& /*data*/) { --asked_; }
  void handle(const protocol::ChunkUnavailable& /*unavailable*/) { --asked_; }
  void handle(const protocol::Outcome& outcome) {
    if (const auto answer = belongings_.settle(outcome, connection_)) return events_.push_back(*answer);
    const auto edit = std::find_if(unanswered_.begin(), unanswered_.end(),
                                   [&](const auto& each) { return each.request == outcome.request; });
    if (edit == unanswered_.end()) return;
    events_.push_back(client::EditAnswered{*edit, outcome.refusal});
    unanswered_.erase(edit);
  }
  void handle(const protocol::Waiting& waiting) { events_.push_back(client::Queued{waiting.place}); }
  void handle(const protocol::PathJob& job) { connection_.send(protocol::PathFound{job.job}); }
  void handle(const InventoryView& view) { belongings_.apply(view); }
  void handle(const TradeView& view) { belongings_.apply(view); }
  void handle(const auto& /*ignored*/) {}

  protocol::OwnState own_;
  std::optional<protocol::Welcome> welcome_;
  bool listed_ = false;
  std::uint32_t asked_ = 0;
  std::uint32_t last_request_ = 0;
  Ring<ChunkPos> wanted_;
  Ring<client::Event> events_;
  std::vector<protocol::Edit> unanswered_;
  client::Belongings belongings_;
  client::Connection connection_;
};

}  // namespace

std::unique_ptr<BotClient> make_whole_client() { return std::make_unique<WholeClient>(); }
std::unique_ptr<BotClient> make_light_client() { return std::make_unique<LightClient>(); }

}  // namespace worldhold::app::bots
