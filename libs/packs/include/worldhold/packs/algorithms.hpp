#pragma once

#include <memory>

#include "worldhold/assets/host.hpp"

namespace worldhold::packs {

/// SHA-256 and Ed25519 from OpenSSL, and zstd. One thread at a time.
class NativeAlgorithms final : public assets::Algorithms {
 public:
  NativeAlgorithms();
  ~NativeAlgorithms() override;

  assets::Hash hash(Bytes bytes) override;
  bool verify(const assets::PublicKey& key, Bytes message, const assets::Signature& signature) override;
  bool decompress(Bytes frame, MutableBytes plain) override;

  /// Appends what a pack should hold for `plain`: a zstd frame where that pays, or else the bytes themselves.
  void pack(Bytes plain, int level, Buffer& out);

 private:
  struct Contexts;
  std::unique_ptr<Contexts> contexts_;
};

}  // namespace worldhold::packs
