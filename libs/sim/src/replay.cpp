#include "worldhold/sim/replay.hpp"
#include <tuple>
#include "tape.hpp"
#include "worldhold/model/lists.hpp"

namespace worldhold {
namespace {

auto damaged_tape() { return fail(Errc::corrupt, "the recording is damaged"); }

/// Reads a call's arguments, and passes them on if they are whole.
template <class... Arguments, class Use>
Result<void> with_arguments(ByteReader& in, const Use& use) {
  std::tuple<Arguments...> arguments;
  std::apply([&in](auto&... each) { (read_field(in, each), ...); }, arguments);
  if (!in.finished()) return damaged_tape();
  if constexpr (std::is_same_v<decltype(std::apply(use, arguments)), Result<void>>) {
    return std::apply(use, arguments);
  } else {
    // Whatever it gave, errors too, it gave the first time.
    static_cast<void>(std::apply(use, arguments));
    return {};
  }
}

}  // namespace

Result<void> Replay::start(ByteReader& in) {
  return with_arguments<SimulationOptions, TerrainSettings, std::vector<Material>, std::vector<Entry>>(
      in, [this](auto& options, auto& terrain, auto& materials, auto& entries) {
        MaterialTable table;
        for (const Material& material : materials) {
          if (const auto id = table.add(material)) table.set_traits(*id, material.traits);
        }
        return Generator::create(terrain).map([&](const Generator& generator) {
          simulation_ = std::make_unique<Simulation>(options, generator, std::move(table), entries);
        });
      });
}

Result<void> Replay::play(Bytes call) {
  using sim::Call;
  ByteReader in(call);
  const auto kind = static_cast<Call>(in.varint(value_of(Call::hash)));
  if ((kind == Call::start) != (simulation_ == nullptr)) return damaged_tape();
  if (kind == Call::start) return start(in);
  Simulation& simulation = *simulation_;
  Outbox& outbox = simulation.outbox();
  clear_all(outbox.new_materials, outbox.records.bytes, outbox.saves, outbox.chunks, outbox.avatars, outbox.holders,
            outbox.log, outbox.tape);
  switch (kind) {
    case Call::receive:
      return with_arguments<Inbox>(in, [&](Inbox& inbox) { simulation.receive(inbox); });
    case Call::tick:
      return with_arguments<Commands>(in, [&](Commands& commands) { simulation.tick(commands, frame_); });
    case Call::publish:
      return with_arguments<std::uint64_t, Cause, VoxelBox, std::vector<Material>>(
          in, [&](auto&... each) { return simulation.publish(each...); });
    case Call::install:
      return with_arguments<Buffer, std::string>(in, [&](const Buffer& source, const std::string& secret) {
        return make_game_(source).map(
            [&](std::unique_ptr<Game> game) { static_cast<void>(simulation.install(std::move(game), secret)); });
      });
    case Call::order:
      return with_arguments<OperatorOrder>(in, [&](OperatorOrder& order) { simulation.order(order); });
    case Call::roll_back:
      return with_arguments<RollbackStep>(in, [&](RollbackStep& step) {
        simulation.order(std::make_shared<RollbackStep>(std::move(step)), std::make_shared<RollbackTally>());
      });
    case Call::verdict:
      return with_arguments<std::uint32_t>(in, [&](std::uint32_t ticket) { simulation.verdict(ticket); });
    case Call::dismiss:
      return with_arguments<AvatarId, std::string>(in, [&](auto&... each) { simulation.dismiss(each...); });
    case Call::set_role:
      return with_arguments<AvatarId, Role>(in, [&](auto&... each) { simulation.set_role(each...); });
    case Call::tell:
      return with_arguments<AvatarId, std::string>(in, [&](auto&... each) { simulation.tell(each...); });
    case Call::save_avatars:
      return with_arguments<>(in, [&] { simulation.save_avatars(); });
    default:
      return with_arguments<std::uint64_t>(in, [&](std::uint64_t hash) -> Result<void> {
        if (hash == world_hash()) checked_ = frame_.tick;
        if (checked_ == frame_.tick) return {};
        return fail(Errc::conflict,
                    "at tick " + std::to_string(frame_.tick) +
                        " the world differs from the recorded one; is this the version that recorded it?");
      });
  }
}

}  // namespace worldhold
