#include "worldhold/mesh/mesher.hpp"

#include "worldhold/base/hash_map.hpp"
#include "worldhold/testing/support.hpp"

namespace worldhold {
namespace {

constexpr VoxelBox chunk_box = voxels_of(ChunkPos{});
constexpr VoxelBox bordered_box{{-1, -1, -1}, {32, 32, 32}};
constexpr MaterialId unnamed = 60000;

/// A quad's paint for each face of each voxel, or `no_face`.
using FaceList = std::vector<std::uint32_t>;
constexpr std::uint32_t no_face = UINT32_MAX;
std::size_t face_index(VoxelPos p, Face face) { return index_in_chunk(p) * face_count + static_cast<int>(face); }

class MesherTest : public ::testing::Test {
 protected:
  MesherTest() { fill(bordered_box, materials::air); }

  MaterialId& at(VoxelPos p) { return chunk->voxels[BorderedChunk::index_of(p)]; }
  void fill(const VoxelBox& box, MaterialId material) {
    box.for_each([&](VoxelPos p) { at(p) = material; });
  }
  const ChunkMesh& meshed() {
    mesher.mesh(*chunk, opacities_of(table), result);
    return result;
  }

  void scatter(std::uint64_t seed) {
    Random random(seed);
    constexpr std::array<MaterialId, 8> kinds{materials::air,   materials::air,   materials::air,   materials::stone,
                                              materials::grass, materials::water, materials::glass, unnamed};
    const auto point = [&] { return VoxelPos{random.between(-1, 32), random.between(-1, 32), random.between(-1, 32)}; };
    fill(bordered_box, kinds[random.below(8)]);
    for (std::uint32_t boxes = random.below(40); boxes > 0; --boxes) {
      const VoxelPos corner = point();
      const VoxelBox box = VoxelBox{corner, corner}.with(point());
      fill(box, kinds[random.below(8)]);
    }
    for (std::uint32_t specks = random.below(1U << random.below(18)); specks > 0; --specks) {
      at(point()) = kinds[random.below(8)];
    }
  }

  /// The definition, face by face.
  FaceList reference(bool opaque) {
    const auto blocks = [&](VoxelPos p) { return table.traits(at(p)).opacity == 255 ? 1 : 0; };
    FaceList faces(chunk_volume * face_count, no_face);
    chunk_box.for_each([&](VoxelPos p) {
      if (table.traits(at(p)).opacity == 0 || (blocks(p) == 1) != opaque) return;
      for (int way = 0; way < face_count; ++way) {
        const auto face = static_cast<Face>(way);
        const VoxelPos front = p + normal_of(face);
        if (blocks(front) == 1 || at(front) == at(p)) continue;
        std::uint32_t paint = at(p);
        for (int corner = 0; corner < 4 && opaque; ++corner) {
          const VoxelPos u = on_face_axes(face, 0, corner % 2 == 0 ? -1 : 1, 0);
          const VoxelPos v = on_face_axes(face, 0, 0, corner < 2 ? -1 : 1);
          const int sides = blocks(front + u) + blocks(front + v);
          paint |= (sides == 2 ? 3 : sides + blocks(front + u + v)) << (16 + 2 * corner);
        }
        faces[face_index(p, face)] = paint;
      }
    });
    return faces;
  }

  static FaceList faces_of(const std::vector<Quad>& quads) {
    FaceList faces(chunk_volume * face_count, no_face);
    for (const Quad& quad : quads) {
      const VoxelPos last = quad.voxel() + on_face_axes(quad.face(), 0, quad.width() - 1, quad.height() - 1);
      EXPECT_TRUE(chunk_box.contains(last));
      // Stretching a quad along a direction in which its occlusion changes would smear it.
      EXPECT_TRUE(quad.width() == 1 ||
                  (quad.occlusion(0, 0) == quad.occlusion(1, 0) && quad.occlusion(0, 1) == quad.occlusion(1, 1)));
      EXPECT_TRUE(quad.height() == 1 ||
                  (quad.occlusion(0, 0) == quad.occlusion(0, 1) && quad.occlusion(1, 0) == quad.occlusion(1, 1)));
      VoxelBox{quad.voxel(), last}.for_each([&](VoxelPos p) {
        EXPECT_EQ(std::exchange(faces[face_index(p, quad.face())], quad.paint), no_face) << "quads overlap";
      });
    }
    return faces;
  }

  MaterialTable table;
  std::unique_ptr<BorderedChunk> chunk = std::make_unique<BorderedChunk>();
  Mesher mesher;
  ChunkMesh result;
};

TEST_F(MesherTest, CoversJustTheFacesOfTheReference) {
  for (const std::uint64_t seed : testing::seeds(60)) {
    scatter(seed);
    const ChunkMesh& mesh = meshed();
    ASSERT_TRUE(faces_of(mesh.opaque) == reference(true)) << "seed " << seed;
    ASSERT_TRUE(faces_of(mesh.translucent) == reference(false)) << "seed " << seed;
  }
}

TEST_F(MesherTest, ABoxIsSixQuads) {
  fill(chunk_box, materials::stone);
  EXPECT_EQ(meshed().opaque.size(), 6U);
  EXPECT_EQ(result.opaque[3], (Quad{31 << 5 | 31 << 15 | 31 << 20 | 3 << 25, materials::stone}));
  fill(bordered_box, materials::stone);
  EXPECT_EQ(meshed().opaque.size(), 0U);
}

TEST_F(MesherTest, ALakeIsItsSurfaceAndItsBed) {
  fill({{-1, -1, -1}, {32, 20, 32}}, materials::water);
  fill({{-1, -1, -1}, {32, 4, 32}}, materials::sand);
  EXPECT_EQ(meshed().opaque, (std::vector<Quad>{{Quad::shape_of({0, 4, 0}, 32, 32, Face::plus_y), materials::sand}}));
  EXPECT_EQ(result.translucent,
            (std::vector<Quad>{{Quad::shape_of({0, 20, 0}, 32, 32, Face::plus_y), materials::water}}));
}

TEST_F(MesherTest, AChequerboardShowsEveryFace) {
  bordered_box.for_each([&](VoxelPos p) { at(p) = (p.x + p.y + p.z) & 1; });
  EXPECT_EQ(meshed().opaque.size(), chunk_volume * 3U);
}

TEST_F(MesherTest, CornersWindOutwardsAndShadeTheFootOfAWall) {
  fill({{-1, -1, -1}, {32, 0, 32}}, materials::grass);
  fill({{4, 1, 4}, {6, 3, 9}}, materials::brick);
  fill({{20, 9, 20}, {21, 9, 22}}, materials::brick);
  for (const Quad& quad : meshed().opaque) {
    const auto corners = quad.corners();
    const VoxelPos a = corners[1].position - corners[0].position;
    const VoxelPos b = corners[2].position - corners[0].position;
    const int area = quad.width() * quad.height();
    const VoxelPos normal = normal_of(quad.face());
    EXPECT_EQ((VoxelPos{a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x}),
              (VoxelPos{normal.x * area, normal.y * area, normal.z * area}));
    EXPECT_LE(corners[0].occlusion + corners[2].occlusion, corners[1].occlusion + corners[3].occlusion);
    for (const QuadCorner& corner : corners) {
      EXPECT_EQ(corner.occlusion > 0, (VoxelBox{{4, 1, 4}, {7, 1, 10}}.contains(corner.position)));
    }
  }
}

TEST_F(MesherTest, AssemblesTheBorderFromDenseOrPackedNeighbours) {
  constexpr ChunkPos centre{-5, 0, 1000};
  constexpr ChunkPos absent = centre + ChunkPos{1, 0, 0};
  const auto material_at = [&](VoxelPos p) -> MaterialId {
    if (chunk_of(p) == absent) return materials::stone;
    if (chunk_of(p).y > centre.y) return materials::snow;
    return mix_bits(hash_bits(p)) % 11;
  };
  DenseChunk dense;
  Chunk packed;
  const auto dense_at = [&](ChunkPos pos) {
    voxels_of(pos).for_each([&](VoxelPos p) { dense[index_in_chunk(p)] = material_at(p); });
    return pos == absent ? nullptr : &dense;
  };
  const auto packed_at = [&](ChunkPos pos) { return dense_at(pos) == nullptr ? nullptr : &(packed = Chunk(dense)); };
  const auto check = [&](auto chunk_at) {
    fill(bordered_box, unnamed);
    chunk->assemble(centre, chunk_at, materials::stone);
    bordered_box.for_each([&](VoxelPos p) { ASSERT_EQ(at(p), material_at(origin_of(centre) + p)); });
  };
  check(dense_at);
  check(packed_at);
}

}  // namespace
}  // namespace worldhold
