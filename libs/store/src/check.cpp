#include "repair.hpp"

namespace worldhold::store {

Report check_view(const View& view) {
  constexpr std::size_t faults_max = 100;
  Report report;
  std::uint64_t faults = 0;
  const auto add_fault = [&](const Error& error) {
    if (faults++ < faults_max) report.faults.push_back(error.message);
  };
  Buffer value;
  const auto verify = [&](Change change) {
    const auto read = view.version->session->read(change, value);
    if (!read) add_fault(read.error());
    if (read && change.ref.is_value()) ++report.sound_chunks;
    if (!read && change.ref.is_value()) report.damaged_chunks.push_back(pos_of(change.key));
    return true;
  };
  view.walk_ahead(everywhere, verify, [&](KeyRange range, const Error& cause) { add_fault(loss_of(range, cause)); });
  if (faults > faults_max) report.faults.push_back("and " + std::to_string(faults - faults_max) + " more faults");
  return report;
}

}  // namespace worldhold::store
