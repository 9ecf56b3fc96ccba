#pragma once

#include <gmock/gmock.h>

#include <map>

#include "worldhold/assets/request.hpp"
#include "worldhold/packs/publish.hpp"
#include "worldhold/testing/support.hpp"

namespace worldhold::testing {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::HasSubstr;

/// Contents by name.
using Files = std::map<std::string, std::string>;

/// Does not compress.
std::string noise(std::uint64_t seed, std::size_t size);
/// Compresses to about a third.
std::string prose(std::uint64_t seed, std::size_t size);

void write_file(const fs::path& path, std::string_view bytes);
std::string file_text(const fs::path& path);
Files files_in(const fs::path& folder);
/// For comparisons whose failure should not print megabytes.
::testing::AssertionResult same_files(const Files& found, const Files& expected);

/// A folder of assets, and the folder that it is published to.
class Site {
 public:
  void put(const std::string& name, std::string bytes);
  /// `count` files of noise, named FOLDER/000000 and so on.
  void fill(const std::string& folder, int count, std::size_t size);
  void drop(const std::string& name);
  /// On one thread, so that the packs are in the order of the names.
  Result<packs::Published> try_publish(packs::PublishOptions options = {});
  packs::Published publish(packs::PublishOptions options = {}) { return must(try_publish(std::move(options))); }
  /// The pack that holds these bytes uncompressed, and where.
  std::pair<fs::path, std::size_t> find(const std::string& bytes) const;
  void damage(const std::string& name) const;

  TempFolder temp;
  const fs::path source = temp / "assets";
  const fs::path out = temp / "out";
  const fs::path cache = temp / "cache";
  Files files;
  std::vector<std::string> warnings;
};

/// Notes all that a request brings.
struct Haul : assets::Receiver {
  Result<void> begin(const assets::Asset& asset) override;
  Result<void> piece(const assets::Asset& asset, std::uint64_t offset, Bytes bytes) override;
  Result<void> complete(const assets::Asset& asset) override;
  void failed(const assets::Asset& asset, const Error& error) override;
  void restart() override { *this = {}; }
  void done(const Result<void>& result, const assets::Progress& last) override;

  std::map<std::uint64_t, std::string> partial;
  Files files;
  /// Messages by name.
  Files failures;
  std::optional<Result<void>> outcome;
  assets::Progress progress;
};

}  // namespace worldhold::testing
