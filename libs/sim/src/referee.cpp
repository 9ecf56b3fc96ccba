#include "referee.hpp"
#include <exception>

namespace worldhold::sim {
namespace {

// In Lua instructions a second, of which a core runs roughly 100 million.
constexpr std::uint64_t player_work_share = 2'000'000, world_work_share = 40'000'000, all_work_max = 60'000'000;
constexpr std::uint64_t handler_work_least = 50;

}  // namespace

void Referee::install(std::unique_ptr<Game> game) {
  game_ = std::move(game);
  drops_.clear();
  totals_ = {};
  place_totals_ = {};
  for (const auto& [material, item] : game_->definitions().drops)
    drops_[*objects_.context.materials.find(material)] = item;
}

void Referee::handle(Transaction& transaction, const Happening& happening) {
  if (game_)
    run(
        transaction, [&](Scene& scene) { game_->handle(scene, happening); }, std::get_if<happening::Acted>(&happening));
}

void Referee::run(Transaction& transaction, const Script& script, const happening::Acted* acted) {
  if (transaction.stopped()) return;
  const std::uint64_t before = transaction.work;
  Scene scene(transaction, acted);
  try {
    script(scene);
  } catch (const std::exception& error) {
    transaction.blame(error.what());
  }
  const std::uint64_t work = transaction.work - before + handler_work_least;
  tick_work_ += work;
  debts_[scene.actor()] += work;
  totals_.add(scene.actor(), work);
  if (const auto place = transaction.place()) place_totals_.add(regrid<sector_bits>(*place), work);
}

void Referee::conclude(Transaction& transaction) {
  transaction.secure();
  if (const Refusal refusal = answers_.refusing(); refusal != Refusal::none && transaction.has_lasting_changes())
    transaction.refuse(refusal);
  if (transaction.refusal() == Refusal::rules_failed)
    objects_.context.log(std::string(fault_in_log) + transaction.reason());
  if (!transaction.stopped()) transaction.commit();
}

std::uint64_t Referee::share_of(Handle owner) const {
  return (owner == Handle{} ? world_work_share : player_work_share) / objects_.context.ticks_in(1);
}

void Referee::begin_tick() {
  tick_work_ = 0;
  for (auto debt = debts_.begin(); debt != debts_.end();) {
    debt.value() -= std::min(debt->second, share_of(debt->first));
    debt = debt->second == 0 ? debts_.erase(debt) : std::next(debt);
  }
}

bool Referee::overdrawn(Handle owner) const {
  const std::uint64_t* debt = find_in(debts_, owner);
  return tick_work_ > all_work_max / objects_.context.ticks_in(1) || (debt != nullptr && *debt >= share_of(owner));
}

bool Referee::exhausted(Handle owner) const {
  const std::uint64_t* debt = find_in(debts_, owner);
  return debt != nullptr && *debt > 3 * player_work_share;
}

std::vector<std::pair<AvatarId, std::uint64_t>> Referee::costliest_owners(std::size_t count) const {
  std::vector<std::pair<AvatarId, std::uint64_t>> owners;
  for (const auto& [owner, work] : totals_.costliest(count)) owners.emplace_back(avatar_of(owner), work);
  return owners;
}

std::vector<std::pair<SectorPos, std::uint64_t>> Referee::costliest_places(std::size_t count) const {
  return place_totals_.costliest(count);
}

}  // namespace worldhold::sim
