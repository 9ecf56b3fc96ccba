#include "scribe.hpp"
#include <fcntl.h>

namespace worldhold::world {
namespace {

constexpr std::size_t tape_backlog_bytes_max = std::size_t{256} << 20;

}  // namespace

Result<File> Scribe::start_tape(const std::filesystem::path& path) {
  if (std::error_code unknown; std::filesystem::exists(path, unknown))
    return fail(Errc::conflict, path.string() + " is there already: record to another file");
  // It holds chat, inventories and the world's secret.
  auto file = File::open(path, O_WRONLY | O_CREAT | O_EXCL, 0600);
  if (!file) return file;
  const std::string head = std::string(tape_magic) + static_cast<char>(tape_format);
  return file->write(bytes_of(head)).map([&] { return std::move(*file); });
}

Scribe::Scribe(const Environment& environment, std::optional<File> tape)
    : environment_(environment), tape_(std::move(tape)), zstd_(tape_ ? ZSTD_createCCtx() : nullptr, ZSTD_freeCCtx) {
  if (zstd_) ZSTD_CCtx_setParameter(zstd_.get(), ZSTD_c_checksumFlag, 1);
  if (environment.threaded())
    worker_ = std::make_unique<Worker>("scribe", std::chrono::milliseconds(500), [this] { write(); });
}

Scribe::~Scribe() {
  worker_.reset();
  write();
}

void Scribe::take(Outbox& outbox) {
  if (outbox.log.empty() && outbox.tape.empty()) return;
  if (!given_up_ && (waiting_bytes_ += outbox.tape.size()) > tape_backlog_bytes_max) {
    given_up_ = true;
    outbox.log.emplace_back("the recording ends here, since its disk cannot keep up");
  }
  if (given_up_) outbox.tape.clear();
  calls_.post(outbox.tape);
  const bool has_lines = lines_.post(outbox.log);
  if (!worker_) return write();
  if (has_lines) worker_->wake();
}

void Scribe::write() {
  std::vector<std::string> lines;
  lines_.collect(lines);
  for (const std::string& line : lines) environment_.log(line);
  Buffer calls;
  calls_.collect(calls);
  if (calls.empty() || !tape_) return;
  waiting_bytes_ -= calls.size();
  if (const auto written = compress(calls); !written) {
    given_up_ = true;
    tape_.reset();
    environment_.log("the recording ends here: " + written.error().message);
  }
}

// Each batch is a frame of its own, so that a server that is killed leaves a file that plays up to there.
Result<void> Scribe::compress(Bytes calls) {
  Buffer packed(ZSTD_compressBound(calls.size()));
  const std::size_t size = ZSTD_compress2(zstd_.get(), packed.data(), packed.size(), calls.data(), calls.size());
  ensure(ZSTD_isError(size) == 0, "there is room for any bytes");
  return tape_->write(Bytes(packed).first(size));
}

}  // namespace worldhold::world
