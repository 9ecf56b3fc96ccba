#pragma once

#include "announcer.hpp"
#include "clockwork.hpp"
#include "cluster/border.hpp"
#include "doorway.hpp"
#include "intake.hpp"
#include "mechanics.hpp"
#include "tape.hpp"

namespace worldhold {

struct Simulation::Parts {
  Parts(const SimulationOptions& options, const Generator& generator, MaterialTable materials,
        std::vector<Entry> stored)
      : context{options, std::move(materials), options.last_record},
        entries(std::move(stored)),
        doorway(objects, generator, trades, requests) {
    context.progress = {options.last_record, options.last_record, options.last_record};
    if (context.in_cluster()) border.emplace(objects, trails, doorway, requests, trades);
  }

  // The steps of a tick.
  void move(Commands& commands);
  void transact(Commands& commands);
  void tidy();
  /// Returns the operator's ticket.
  std::uint32_t enter(sim::Action action, Handle actor);

  sim::Context context;
  sim::Tape tape{context};
  sim::Entries entries;
  sim::Claims claims{entries};
  sim::Ores ores;
  sim::Tenure tenure{context};
  sim::Land land{context};
  sim::Vault vault{context, tenure};
  sim::EntityIds ids{context};
  sim::Trails trails;
  sim::Crowd crowd{context, land, ids, trails};
  sim::Population population{context, crowd, ids, trails};
  sim::PathDesk paths{context, land, crowd, population};
  sim::Mechanics mechanics{context, land, crowd, population, trails, paths};
  sim::Announcer announcer{context, crowd, population, ids, trails};
  sim::Recorder recorder{context, entries};
  sim::Workbench bench;
  sim::Effects due;
  const sim::Objects objects{context, land, vault,    crowd, population, trails, entries,
                             claims,  ores, recorder, bench, due,        tenure};
  sim::Answers answers{context, recorder};
  sim::Referee referee{objects, answers};
  sim::Clockwork clockwork{objects, referee};
  sim::Trades trades{context, crowd, answers};
  sim::Rules rules{context, crowd, trades, referee};
  sim::Requests requests{objects, rules, referee, answers};
  sim::Intake intake{objects, referee, requests, answers};
  sim::Doorway doorway;
  std::optional<sim::Border> border;
  std::uint32_t last_ticket = 0;
};

}  // namespace worldhold
