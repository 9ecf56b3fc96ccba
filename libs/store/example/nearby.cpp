// Saves two chunks together, and lists what lies around the origin.
#include <iostream>
#include <worldhold/store/store.hpp>

using namespace worldhold;

Result<void> run() {
  auto chunks = store::Store::open("chunks");
  if (!chunks) return fail(chunks.error());

  const store::Write batch[] = {{{3, 0, 0}, bytes_of("a tower")}, {{0, 0, -1}, bytes_of("a well")}};
  if (auto saved = chunks->commit(batch); !saved) return saved;

  return chunks->nearest({0, 0, 0}, 8, [](ChunkPos pos, Bytes value) {
    std::cout << to_string(pos) << ": " << text_of(value) << "\n";
    return true;
  });
}

int main() {
  const Result<void> done = run();
  if (!done) std::cerr << done.error().message << "\n";
  return done ? 0 : 1;
}
