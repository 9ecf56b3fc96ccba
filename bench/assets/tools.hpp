#pragma once

#include <chrono>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <vector>

#include "worldhold/base/bytes.hpp"
#include "worldhold/base/error.hpp"

// The steps of bench/assets/run that a shell cannot do. Each prints one JSON value, and throws if it fails.
namespace worldhold::bench {

namespace fs = std::filesystem;

/// Small files are text of about 1 KB. With `large`, a file in 50 is noise of about 1.15 MB.
void make_tree(const fs::path& folder, int count, bool large);
/// Rewrites a few bytes of every hundredth file. Prints their sizes under zstd 3.
void change_tree(const fs::path& folder);
/// The peer that fetches a file a request. It keeps nothing.
void get_each(const fs::path& folder, const std::string& url, int connections);
/// Adds the tree's distinct files, compressed, to each kind of cache. Prints the adds a second.
void race_caches(const fs::path& tree, const fs::path& scratch);
/// Runs a command, in which @URL@ stands for a relay to `port`. Prints its time, traffic and peak private memory.
void measure(int port, std::chrono::milliseconds round_trip, std::vector<std::string> command);

/// In the order of their names.
std::vector<fs::path> files_under(const fs::path& folder);
Buffer contents_of(const fs::path& file);

template <class T>
T value_of(Result<T> result) {
  if (!result) throw std::runtime_error(result.error().message);
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

inline double seconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace worldhold::bench
