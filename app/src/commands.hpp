#pragma once

#include "command.hpp"

// Each is listed in main.cpp.
namespace worldhold::app {

void add_new(Command& root);
void add_serve(Command& root);
void add_bots(Command& root);
void add_import(Command& root);
void add_export(Command& root);
void add_map(Command& root);
void add_structure(Command& root);
void add_get(Command& root);
void add_fill(Command& root);
void add_info(Command& root);
void add_check(Command& root);
void add_compact(Command& root);
void add_history(Command& root);
void add_rollback(Command& root);
void add_backups(Command& root);
void add_console(Command& root);
void add_tokens(Command& root);
void add_players(Command& root);
void add_items(Command& root);
void add_audit(Command& root);
void add_database(Command& root);
void add_shards(Command& root);
void add_cluster(Command& root);
void add_assets(Command& root);
void add_test(Command& root);
void add_api(Command& root);
void add_costs(Command& root);
void add_replay(Command& root);

}  // namespace worldhold::app
