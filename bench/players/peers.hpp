#pragma once

#include "market.hpp"

// A transaction for each trade: two balances, two ledger rows, and a key on those that refuses a repeat.
// Each gives its best rate a second over several numbers of connections.
namespace worldhold::bench {

double sqlite_trades();
double stored_function_trades(const std::string& url, Partners partners);
/// Its coordinator keeps no log of its decisions, which a real one would have to.
double two_phase_trades(const std::vector<std::string>& urls);

/// The seconds that 10,000 avatars of 1.9 KB take: through the projection, and with a commit each.
std::pair<double, double> time_avatar_saves(const std::string& url);

}  // namespace worldhold::bench
