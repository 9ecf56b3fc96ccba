#include "site.hpp"

#include <fmt/core.h>

#include <fstream>

#include "worldhold/base/random.hpp"

namespace worldhold::testing {

std::string noise(std::uint64_t seed, std::size_t size) {
  Random random(seed);
  std::string bytes(size + 8, 0);
  for (std::size_t i = 0; i < size; i += 8) save(reinterpret_cast<std::uint8_t*>(&bytes[i]), random.next());
  bytes.resize(size);
  return bytes;
}

std::string prose(std::uint64_t seed, std::size_t size) {
  Random random(seed);
  std::string text;
  while (text.size() < size) text += fmt::format("stone {} ", random.below(500));
  text.resize(size);
  return text;
}

void write_file(const fs::path& path, std::string_view bytes) {
  fs::create_directories(path.parent_path());
  std::ofstream(path, std::ios::binary) << bytes;
}

std::string file_text(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

Files files_in(const fs::path& folder) {
  Files files;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) files[entry.path().lexically_relative(folder)] = file_text(entry.path());
  }
  return files;
}

::testing::AssertionResult same_files(const Files& found, const Files& expected) {
  const auto [a, b] = std::mismatch(found.begin(), found.end(), expected.begin(), expected.end());
  if (a == found.end() && b == expected.end()) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << found.size() << " files for " << expected.size() << "; they first differ at "
                                       << (b != expected.end() ? b->first : a->first);
}

void Site::put(const std::string& name, std::string bytes) {
  write_file(source / name, bytes);
  files[name] = std::move(bytes);
}

void Site::fill(const std::string& folder, int count, std::size_t size) {
  for (int i = 0; i < count; ++i) {
    const std::string name = fmt::format("{}/{:06}", folder, i);
    put(name, noise(std::hash<std::string>()(name), size));
  }
}

void Site::drop(const std::string& name) {
  fs::remove(source / name);
  files.erase(name);
}

Result<packs::Published> Site::try_publish(packs::PublishOptions options) {
  fs::create_directories(source);
  options.source = source;
  if (options.out.empty()) options.out = out;
  if (options.threads == 0) options.threads = 1;
  options.warn = [&](const std::string& text) { warnings.push_back(text); };
  return packs::publish(options);
}

std::pair<fs::path, std::size_t> Site::find(const std::string& bytes) const {
  for (const auto& pack : fs::directory_iterator(out / "packs")) {
    if (const std::size_t at = file_text(pack).find(bytes); at != std::string::npos) return {pack, at};
  }
  throw std::runtime_error("no pack holds those bytes");
}

void Site::damage(const std::string& name) const {
  const auto [pack, at] = find(files.at(name));
  std::string bytes = file_text(pack);
  bytes[at] ^= 1;
  write_file(pack, bytes);
}

Result<void> Haul::begin(const assets::Asset& asset) {
  partial[asset.number].resize(asset.size);
  return {};
}

Result<void> Haul::piece(const assets::Asset& asset, std::uint64_t offset, Bytes bytes) {
  partial.at(asset.number).replace(offset, bytes.size(), text_of(bytes));
  return {};
}

Result<void> Haul::complete(const assets::Asset& asset) {
  files[std::string(asset.name)] = std::move(partial.extract(asset.number).mapped());
  return {};
}

void Haul::failed(const assets::Asset& asset, const Error& error) { failures[std::string(asset.name)] = error.message; }

void Haul::done(const Result<void>& result, const assets::Progress& last) {
  outcome = result;
  progress = last;
}

}  // namespace worldhold::testing
