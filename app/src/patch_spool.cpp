#include "patch_spool.hpp"

#include <system_error>

namespace worldhold::app {
namespace {

constexpr std::size_t spool_batch_bytes = 4 << 20;

tl::unexpected<Error> spool_error() {
  return fail(Errc::io, "cannot keep the import in /tmp (" + std::generic_category().message(errno) +
                            "); a world made first with `worldhold new` takes it on its own disk");
}

}  // namespace

Result<void> PatchSpool::add(const ChunkPatch& patch) {
  ByteWriter out(batch_);
  out.fixed(patch.pos);
  out.sized(patch.voxels);
  out.sized(patch.data);
  if (batch_.size() < spool_batch_bytes) return {};
  if (!file_) file_.reset(std::tmpfile());
  if (!file_ || std::fwrite(batch_.data(), batch_.size(), 1, file_.get()) != 1 || std::fflush(file_.get()) != 0) {
    return spool_error();
  }
  spilled_sizes_.push_back(batch_.size());
  batch_.clear();
  return {};
}

Result<void> PatchSpool::replay(const std::function<Result<void>(const ChunkPatch&)>& visit) {
  if (file_) std::rewind(file_.get());
  for (auto size = spilled_sizes_.begin();; ++size) {
    for (ByteReader in(batch_); !in.rest().empty();) {
      const auto pos = in.fixed<ChunkPos>();
      const Bytes voxels = in.sized(), data = in.sized();
      if (auto taken = visit({pos, {voxels.begin(), voxels.end()}, {data.begin(), data.end()}}); !taken) return taken;
    }
    if (size == spilled_sizes_.end()) return {};
    batch_.resize(*size);
    if (std::fread(batch_.data(), batch_.size(), 1, file_.get()) != 1) return spool_error();
  }
}

}  // namespace worldhold::app
