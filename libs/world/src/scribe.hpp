#pragma once

#include <zstd.h>
#include <atomic>
#include "environment.hpp"
#include "file.hpp"
#include "worker.hpp"
#include "worldhold/model/mail.hpp"
#include "worldhold/model/mailbox.hpp"

namespace worldhold::world {

/// A recording starts with this and its format, as a byte. Then comes Outbox::tape, in zstd frames.
inline constexpr std::string_view tape_magic = "WHTAPE";
inline constexpr std::uint8_t tape_format = 1;

/// Writes the simulation's log and its recording, so that the tick waits for neither.
class Scribe {
 public:
  /// Errc::conflict if the file is there already.
  [[nodiscard]] static Result<File> start_tape(const std::filesystem::path& path);

  Scribe(const Environment& environment, std::optional<File> tape);
  ~Scribe();
  void take(Outbox& outbox);

 private:
  void write();
  Result<void> compress(Bytes calls);

  const Environment& environment_;
  std::optional<File> tape_;
  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> zstd_;
  Mailbox<std::string> lines_;
  Mailbox<std::uint8_t> calls_;
  std::atomic<std::size_t> waiting_bytes_ = 0;
  std::atomic<bool> given_up_ = false;
  std::unique_ptr<Worker> worker_;
};

}  // namespace worldhold::world
