// The name of the folder in FUZZ_CORPUS picks the parser, and the folder is given that parser's seeds.
#include <filesystem>
#include <fstream>

#include "parser.hpp"
#include "worldhold/base/error.hpp"

namespace worldhold::fuzz {
namespace {

const Parser& chosen_parser() {
  static const Parser parser = [] {
    const char* folder = std::getenv("FUZZ_CORPUS");
    ensure(folder != nullptr, "FUZZ_CORPUS is set, as fuzz/run sets it");
    const std::filesystem::path corpus = folder;
    Parsers all = import_parsers();
    all.merge(packet_parsers());
    all.merge(storage_parsers());
    Parser chosen = all.at(corpus.filename());
    for (std::size_t i = 0; i < chosen.seeds.size(); ++i)
      std::ofstream(corpus / ("seed-" + std::to_string(i)), std::ios::binary) << chosen.seeds[i];
    return chosen;
  }();
  return parser;
}

}  // namespace
}  // namespace worldhold::fuzz

extern "C" [[gnu::visibility("default")]] int LLVMFuzzerInitialize(int*, char***) {
  worldhold::fuzz::chosen_parser();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  worldhold::fuzz::chosen_parser().run(std::string(bytes, bytes + size));
  return 0;
}
