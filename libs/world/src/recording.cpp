#include "worldhold/world/recording.hpp"
#include <fcntl.h>
#include "scribe.hpp"
#include "worldhold/sim/replay.hpp"

namespace worldhold {
namespace {

constexpr std::uint64_t call_bytes_max = std::uint64_t{1} << 30;

Result<void> check_tape_head(world::File& file) {
  return file.read(world::tape_magic.size() + 1).and_then([](const Buffer& head) -> Result<void> {
    if (head.size() <= world::tape_magic.size() || !text_of(head).starts_with(world::tape_magic)) {
      return fail(Errc::invalid_argument, "it is no recording; `serve --record FILE` makes one");
    }
    if (head.back() > world::tape_format)
      return fail(Errc::too_new, "it was recorded by a newer version: upgrade Worldhold");
    return {};
  });
}

/// Gives `play` each whole call.
Result<void> read_calls(world::File& file, const std::function<Result<void>(Bytes)>& play) {
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> zstd(ZSTD_createDCtx(), ZSTD_freeDCtx);
  Buffer calls, block(ZSTD_DStreamOutSize());
  for (;;) {
    const auto packed = file.read(1 << 20);
    if (!packed || packed->empty()) return packed.map([](const Buffer&) {});
    for (ZSTD_inBuffer in{packed->data(), packed->size(), 0}; in.pos < in.size;) {
      ZSTD_outBuffer out{block.data(), block.size(), 0};
      if (ZSTD_isError(ZSTD_decompressStream(zstd.get(), &out, &in)) != 0 || calls.size() > call_bytes_max)
        return fail(Errc::corrupt, "the recording is damaged");
      calls.insert(calls.end(), block.data(), block.data() + out.pos);
      ByteReader reader(calls);
      std::size_t left = calls.size();
      for (Bytes call = reader.sized(); reader.ok(); call = reader.sized()) {
        if (auto played = play(call); !played) return played;
        left = reader.rest().size();
      }
      calls.erase(calls.begin(), calls.end() - static_cast<std::ptrdiff_t>(left));
    }
  }
}

}  // namespace

Result<void> replay_recording(const std::filesystem::path& path, const GameMaker& make_game,
                              const std::function<void(const Replayed&)>& each_tick) {
  auto file = world::File::open(path, O_RDONLY);
  if (!file) return fail(file.error());
  Replay replay(make_game);
  Replayed last;
  const auto play = [&](Bytes call) {
    const Instant start = std::chrono::steady_clock::now();
    return replay.play(call).map([&] {
      last.took += std::chrono::steady_clock::now() - start;
      if (replay.checked() == last.tick) return;
      each_tick({replay.checked(), replay.world_hash(), last.took});
      last = {replay.checked()};
    });
  };
  const auto played = check_tape_head(*file).and_then([&] { return read_calls(*file, play); });
  return played ? played : fail(path.string(), played.error());
}

}  // namespace worldhold
