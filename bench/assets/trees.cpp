#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "tools.hpp"
#include "worldhold/base/random.hpp"
#include "worldhold/net/http.hpp"
#include "worldhold/net/transfers.hpp"
#include "worldhold/packs/algorithms.hpp"

namespace worldhold::bench {
namespace {

std::string item_text(Random& random) {
  static constexpr const char* fields[] = {"position", "rotation", "scale",  "material", "health", "weight",
                                           "price",    "sound",    "radius", "faction",  "loot",   "texture"};
  std::string text = "{\n";
  for (const std::size_t size = random.between(200, 1800); text.size() < size;) {
    text += fmt::format("  \"{}_{}\": [{}, {}, \"{:x}\"],\n", fields[random.below(std::size(fields))],
                        random.below(100), random.below(100'000), random.below(1000), random.next() >> 16);
  }
  return text + "}\n";
}

std::string noise_text(Random& random) {
  std::string bytes(std::size_t{8} * random.between(10'000, 277'500), 0);
  for (std::size_t i = 0; i < bytes.size(); i += 8) save(reinterpret_cast<std::uint8_t*>(&bytes[i]), random.next());
  return bytes;
}

void write_whole(const fs::path& file, std::string_view bytes) {
  if (!(std::ofstream(file, std::ios::binary) << bytes << std::flush))
    throw std::runtime_error("cannot write " + file.string());
}

struct Tally final : net::Transfers::Listener {
  void head(net::Transfers::Id /*id*/, const net::Transfers::Head& head) override { failed |= head.status != 200; }
  void body(net::Transfers::Id /*id*/, Bytes part) override { bytes += part.size(); }
  void end(net::Transfers::Id /*id*/, const std::string& failure) override {
    failed |= !failure.empty();
    ++ended;
  }

  std::uint64_t bytes = 0;
  std::size_t ended = 0;
  bool failed = false;
};

}  // namespace

std::vector<fs::path> files_under(const fs::path& folder) {
  std::vector<std::string> names;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) names.push_back(entry.path());
  }
  std::sort(names.begin(), names.end());
  return {names.begin(), names.end()};
}

Buffer contents_of(const fs::path& file) {
  Buffer bytes(fs::file_size(file));
  std::ifstream(file, std::ios::binary).read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes));
  return bytes;
}

void make_tree(const fs::path& folder, int count, bool large) {
  Random random(1);
  for (int i = 0; i < count; ++i) {
    const fs::path parent = folder / fmt::format("zone-{:02}/set-{:02}", i / 10'000, i / 250 % 40);
    if (i % 250 == 0) fs::create_directories(parent);
    const std::string name = fmt::format("item-{:06x}-{}.json", random.below(1 << 24), i % 250);
    write_whole(parent / name, large && i % 50 == 0 ? noise_text(random) : item_text(random));
  }
  fmt::print("{}\n", count);
}

void change_tree(const fs::path& folder) {
  const std::vector<fs::path> files = files_under(folder);
  // A tree that is kept between runs has to change each time.
  Random random(std::time(nullptr));
  packs::NativeAlgorithms algorithms;
  Buffer compressed;
  for (std::size_t i = 50; i < files.size(); i += 100) {
    Buffer bytes = contents_of(files[i]);
    for (std::size_t at = bytes.size() / 2; at < std::min(bytes.size(), bytes.size() / 2 + 8); ++at) {
      bytes[at] = static_cast<std::uint8_t>(random.between('a', 'z'));
    }
    write_whole(files[i], text_of(bytes));
    algorithms.pack(bytes, 3, compressed);
  }
  fmt::print("{}\n", compressed.size());
}

void get_each(const fs::path& folder, const std::string& url, int connections) {
  const std::vector<fs::path> files = files_under(folder);
  net::Transfers transfers;
  Tally tally;
  for (std::size_t started = 0; tally.ended < files.size(); transfers.poll(std::chrono::seconds{1}, tally)) {
    for (; started < files.size() && started < tally.ended + connections; ++started) {
      std::string address = url;
      for (const fs::path& part : files[started].lexically_relative(folder))
        address += "/" + net::url_encode(part.string());
      transfers.start(started, address, 0, 0);
    }
  }
  if (tally.failed) throw std::runtime_error("a GET failed");
  fmt::print("{}\n", tally.bytes);
}

}  // namespace worldhold::bench
