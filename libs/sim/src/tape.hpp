#pragma once

#include <xxhash.h>
#include "context.hpp"
#include "tape_codecs.hpp"

namespace worldhold::sim {

/// The calls of a Simulation that change it. The numbers are stored.
enum class Call : std::uint8_t {
  start,
  receive,
  tick,
  publish,
  install,
  order,
  verdict,
  dismiss,
  set_role,
  tell,
  save_avatars,
  roll_back,
  hash
};

/// Writes each call into the outbox, as its length, its number and its arguments.
class Tape {
 public:
  explicit Tape(Context& context) : context_(context) {}

  template <class... Arguments>
  void note(Call call, const Arguments&... arguments) {
    if (context_.options.recording) ByteWriter(context_.outbox.tape).sized(encoded(call, arguments...));
  }

  template <class... Results>
  void digest(const Results&... results) {
    if (!context_.options.recording) return;
    const Bytes bytes = encoded(results...);
    hash_ = XXH3_64bits_withSeed(bytes.data(), bytes.size(), hash_);
  }
  std::uint64_t hash() const { return hash_; }

 private:
  template <class... Values>
  Bytes encoded(const Values&... values) {
    scratch_.clear();
    ByteWriter out(scratch_);
    (write_field(out, values), ...);
    return scratch_;
  }

  Context& context_;
  Buffer scratch_;
  std::uint64_t hash_ = 0;
};

}  // namespace worldhold::sim
