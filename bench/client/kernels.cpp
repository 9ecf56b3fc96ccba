// The mesher and the generator, for WebAssembly. Natively it times the generator with 128-bit vectors.
#include <chrono>
#include <cstdio>

#include "worldhold/mesh/mesher.hpp"
#include "worldhold/terrain/generator.hpp"

using namespace worldhold;

#ifdef __wasm__
#define EXPORT(name) __attribute__((export_name(#name))) name
#else
#define EXPORT(name) name
#endif

namespace {
Mesher mesher;
ChunkMesh quads;
DenseChunk voxels;
}  // namespace

void EXPORT(mesh)(const BorderedChunk* chunk, const std::uint8_t* opacities, std::size_t count) {
  mesher.mesh(*chunk, {opacities, count}, quads);
}

/// Of the last mesh, in faces of voxels.
int EXPORT(area)() {
  int faces = 0;
  for (const auto* list : {&quads.opaque, &quads.translucent}) {
    for (const Quad& quad : *list) faces += quad.width() * quad.height();
  }
  return faces;
}

/// The chunks at the surface and under it, over 512 m. Returns their number.
int EXPORT(generate)() {
  const Generator generator = *Generator::create({.seed = 1}, VectorWidth::bits_128);
  int count = 0;
  ChunkBox{{-8, -1, -8}, {7, 0, 7}}.for_each([&](ChunkPos pos) {
    generator.generate(pos, voxels);
    ++count;
  });
  return count;
}

#ifndef __wasm__
int main() {
  double best = 1e9;
  for (int round = 0; round < 15; ++round) {
    const auto start = std::chrono::steady_clock::now();
    const int count = generate();
    best = std::min(
        best, std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / count);
  }
  std::printf("%f\n", best);
}
#endif
