#pragma once

#include "database.hpp"

// Each fills a database in an empty folder, and reports its figures.
namespace worldhold::bench {

using Opener = std::unique_ptr<Database> (*)(const Path&);

/// On 1 GB: mix-2, mix-12, mix-cpu, mix-disk, write-p999 and point-read.
void measure_large(Opener open, const Path& folder);
void measure_small(Opener open, const Path& folder);
void measure_box(Opener open, const Path& folder);

}  // namespace worldhold::bench
