#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "worldhold/base/error.hpp"

namespace worldhold::testing {

/// The value of a result that has to be good; an error fails the test with its message.
template <class T>
T must(Result<T> result) {
  if (!result) throw std::runtime_error(result.error().message);
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

/// The message of a result that has to be an error.
template <class T>
std::string message_of(const Result<T>& result) {
  if (result) throw std::runtime_error("expected an error");
  return result.error().message;
}

/// Seeds 1 to `count`. SIM_SEED=n replays that one alone, and SIM_SEEDS=n runs n of them.
inline std::vector<std::uint64_t> seeds(std::size_t count) {
  if (const char* one = std::getenv("SIM_SEED")) return {std::stoull(one)};
  if (const char* many = std::getenv("SIM_SEEDS")) count = std::stoull(many);
  std::vector<std::uint64_t> all(count);
  std::iota(all.begin(), all.end(), 1);
  return all;
}

/// The checkout, found from the test program's place in build/PRESET/bin.
inline std::filesystem::path project_root() {
  return std::filesystem::canonical(std::filesystem::canonical("/proc/self/exe").parent_path() / "../../..");
}

/// The public sample files. A test that finds the folder missing reports a skip.
inline std::filesystem::path samples_folder() { return project_root().parent_path() / "shared/samples"; }

/// A fresh folder that goes with this object.
class TempFolder {
 public:
  TempFolder() {
    std::string name = (std::filesystem::temp_directory_path() / "worldhold-XXXXXX").string();
    if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
    path_ = name;
  }
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }
  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

}  // namespace worldhold::testing
