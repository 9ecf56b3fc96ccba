#include "worldhold/mesh/mesher.hpp"

#include <bit>
#include <utility>

#include "masks.hpp"

namespace worldhold {
namespace {

using mesh::FacePlane;
using mesh::FacePlanes;
using mesh::Occupancy;

/// A face's four corners, as in Quad::paint, by the 3 x 3 voxels in front of it: bit u + 3v.
constexpr auto occlusion_by_surroundings = [] {
  std::array<std::uint8_t, 512> table{};
  for (int around = 0; around < 512; ++around) {
    const auto at = [&](int u, int v) { return around >> (u + 3 * v) & 1; };
    for (int corner = 0; corner < 4; ++corner) {
      const int u = corner % 2 * 2;
      const int v = corner / 2 * 2;
      const int sides = at(u, 1) + at(1, v);
      table[around] |= (sides == 2 ? 3 : sides + at(u, v)) << 2 * corner;
    }
  }
  return table;
}();

/// Merges the faces of one plane. Faces with the same paint join without changing how they look: neighbours share
/// two corners, so their occlusion can be equal only if it is constant in the direction in which they join.
template <Face Looking>
class PlaneMerger {
 public:
  using Paints = std::array<std::array<std::uint32_t, chunk_side>, chunk_side>;

  PlaneMerger(FacePlane& plane, int layer, Paints& paints) : plane_(plane), layer_(layer), paints_(paints) {}

  /// `occluders` is null for faces that take no occlusion.
  void paint(const BorderedChunk& chunk, const Occupancy* occluders) {
    for (std::uint32_t rows = plane_.used_rows; rows != 0; rows &= rows - 1) {
      const int v = std::countr_zero(rows);
      const auto in_front = [&](int row) { return occluders != nullptr ? front_row(*occluders, row) : 0; };
      const std::uint64_t low = in_front(v - 1), middle = in_front(v) << 3, high = in_front(v + 1) << 6;
      for (std::uint32_t faces = plane_.rows[v]; faces != 0; faces &= faces - 1) {
        const int u = std::countr_zero(faces);
        const auto around = static_cast<std::size_t>((low >> u & 07) | (middle >> u & 070) | (high >> u & 0700));
        const MaterialId material = chunk.voxels[BorderedChunk::index_of(on_face_axes(Looking, layer_, u, v))];
        paints_[v][u] = material | occlusion_by_surroundings[around] << 16;
      }
    }
  }

  void merge(std::vector<Quad>& out) {
    for (; plane_.used_rows != 0; plane_.used_rows &= plane_.used_rows - 1) {
      const int v = std::countr_zero(plane_.used_rows);
      for (std::uint32_t faces = std::exchange(plane_.rows[v], 0); faces != 0;) {
        const int u = std::countr_zero(faces);
        const std::uint32_t paint = paints_[v][u];
        const int width = alike(v, u, std::countr_one(faces >> u), paint);
        const std::uint32_t span = UINT32_MAX >> (chunk_side - width) << u;
        faces ^= span;
        int end = v + 1;
        for (; end < chunk_side && (plane_.rows[end] & span) == span && alike(end, u, width, paint) == width; ++end) {
          plane_.rows[end] ^= span;
        }
        out.push_back({Quad::shape_of(on_face_axes(Looking, layer_, u, v), width, end - v, Looking), paint});
      }
    }
  }

 private:
  /// The opaque voxels in front of row `v`, with u + 1 as the bit.
  std::uint64_t front_row(const Occupancy& occupancy, int v) const {
    const int front = layer_ + (looks_to_plus(Looking) ? 2 : 0);
    if constexpr (Looking <= Face::plus_x) return occupancy.opaque_along_z[v + 1][front];
    return Looking <= Face::plus_y ? occupancy.opaque[front][v + 1] : occupancy.opaque[v + 1][front];
  }

  /// How many faces in a row from `u` on have this paint, up to `most`.
  int alike(int v, int u, int most, std::uint32_t paint) const {
    int count = 0;
    while (count < most && paints_[v][u + count] == paint) ++count;
    return count;
  }

  FacePlane& plane_;
  int layer_;
  Paints& paints_;
};

template <int Looking = 0>
void merge_planes(const BorderedChunk& chunk, const Occupancy* occluders, FacePlanes& planes, std::vector<Quad>& out) {
  using Merger = PlaneMerger<static_cast<Face>(Looking)>;
  typename Merger::Paints paints;
  for (int layer = 0; layer < chunk_side; ++layer) {
    Merger merger(planes[Looking][layer], layer, paints);
    merger.paint(chunk, occluders);
    merger.merge(out);
  }
  if constexpr (Looking + 1 < face_count) merge_planes<Looking + 1>(chunk, occluders, planes, out);
}

}  // namespace

std::vector<std::uint8_t> opacities_of(const MaterialTable& table) {
  std::vector<std::uint8_t> opacities;
  opacities.reserve(table.size());
  for (const Material& material : table.all()) opacities.push_back(material.traits.opacity);
  return opacities;
}

struct Mesher::Workspace {
  Occupancy occupancy;
  FacePlanes planes;
};

Mesher::Mesher() : workspace_(std::make_unique<Workspace>()) {}
Mesher::Mesher(Mesher&&) noexcept = default;
Mesher& Mesher::operator=(Mesher&&) noexcept = default;
Mesher::~Mesher() = default;

void Mesher::mesh(const BorderedChunk& chunk, std::span<const std::uint8_t> opacities, ChunkMesh& out) {
  auto& [occupancy, planes] = *workspace_;
  out.opaque.clear();
  out.translucent.clear();
  occupancy.read(chunk, opacities);
  mesh::find_opaque_faces(occupancy, planes);
  merge_planes(chunk, &occupancy, planes, out.opaque);
  if (!occupancy.any_translucent) return;
  mesh::find_translucent_faces(chunk, occupancy, planes);
  merge_planes(chunk, nullptr, planes, out.translucent);
}

}  // namespace worldhold
