#include "play.hpp"
#include "worldhold/server/edge_wiring.hpp"
#include "worldhold/server/server.hpp"
#include "worldhold/voxel/codec.hpp"
#include "worldhold/voxel/voxel_data.hpp"
#include "worldhold/world/import_job.hpp"

namespace worldhold::simulator {
namespace {

TEST(Wiring, ClientsAreNotSentWhatAnImportedVoxelCarries) {
  Simulator sim(1, small_world(1));
  const ChunkPos pos{9, 3, 9};
  const std::vector<VoxelDatum> sign{{7, DatumKind::minecraft, {1, 2, 3}}};
  ChunkPatch patch{pos, {}, must(encode_voxel_data(sign))};
  encode_voxels(*std::make_unique<DenseChunk>(), patch.voxels);
  LocalLink link(sim.world());
  ImportJob job(link);
  must(job.add(patch));
  must(job.publish(std::vector<Material>{{"my:sign"}}));
  ASSERT_EQ(must(decode_voxel_data(must(parse_record(*must(sim.world().read_chunk(pos)))).data)), sign);

  for (const auto kind : {edge::ArchiveQuery::Kind::overlay, edge::ArchiveQuery::Kind::whole})
    EXPECT_TRUE(must(parse_record(server::look_up(sim.world(), {kind, pos}).record)).data.empty());
}

TEST(Wiring, APublicUrlLeavesOutItsSchemesUsualPort) {
  const auto url = [](Tls tls, const char* address) {
    Settings settings;
    settings.tls = tls;
    settings.public_address = address;
    return must(server::public_url(settings, {}));
  };
  EXPECT_EQ(url(Tls::on, "play.example:443"), "https://play.example");
  EXPECT_EQ(url(Tls::on, "play.example:80"), "https://play.example:80");
  EXPECT_EQ(url(Tls::off, "play.example:80"), "http://play.example");
}

}  // namespace
}  // namespace worldhold::simulator
