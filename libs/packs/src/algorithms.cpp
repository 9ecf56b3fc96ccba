#include "worldhold/packs/algorithms.hpp"

#include <openssl/evp.h>
#include <zstd.h>

#include "owned.hpp"

namespace worldhold::packs {

struct NativeAlgorithms::Contexts {
  Owned<EVP_MD, EVP_MD_free> sha256{EVP_MD_fetch(nullptr, "SHA256", nullptr)};
  Owned<EVP_MD_CTX, EVP_MD_CTX_free> digest{EVP_MD_CTX_new()};
  Owned<ZSTD_CCtx, ZSTD_freeCCtx> compressor{ZSTD_createCCtx()};
  Owned<ZSTD_DCtx, ZSTD_freeDCtx> decompressor{ZSTD_createDCtx()};
  Buffer frame;
};

NativeAlgorithms::NativeAlgorithms() : contexts_(std::make_unique<Contexts>()) {}
NativeAlgorithms::~NativeAlgorithms() = default;

assets::Hash NativeAlgorithms::hash(Bytes bytes) {
  std::uint8_t whole[EVP_MAX_MD_SIZE];
  EVP_MD_CTX* const digest = contexts_->digest.get();
  ensure(EVP_DigestInit_ex2(digest, contexts_->sha256.get(), nullptr) == 1 &&
             EVP_DigestUpdate(digest, bytes.data(), bytes.size()) == 1 &&
             EVP_DigestFinal_ex(digest, whole, nullptr) == 1,
         "OpenSSL has SHA-256");
  return load<assets::Hash>(whole);
}

bool NativeAlgorithms::verify(const assets::PublicKey& key, Bytes message, const assets::Signature& signature) {
  const Owned<EVP_PKEY, EVP_PKEY_free> parsed(
      EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, nullptr, key.data(), key.size()));
  const Owned<EVP_MD_CTX, EVP_MD_CTX_free> context(EVP_MD_CTX_new());
  return parsed && EVP_DigestVerifyInit(context.get(), nullptr, nullptr, nullptr, parsed.get()) == 1 &&
         EVP_DigestVerify(context.get(), signature.data(), signature.size(), message.data(), message.size()) == 1;
}

bool NativeAlgorithms::decompress(Bytes frame, MutableBytes plain) {
  return ZSTD_decompressDCtx(contexts_->decompressor.get(), plain.data(), plain.size(), frame.data(), frame.size()) ==
         plain.size();
}

void NativeAlgorithms::pack(Bytes plain, int level, Buffer& out) {
  Buffer& frame = contexts_->frame;
  frame.resize(std::max(frame.size(), ZSTD_compressBound(plain.size())));
  const std::size_t size =
      ZSTD_compressCCtx(contexts_->compressor.get(), frame.data(), frame.size(), plain.data(), plain.size(), level);
  // A saving of under 3 % is not worth unpacking at every load.
  const bool pays = ZSTD_isError(size) == 0 && size < plain.size() - plain.size() / 32;
  ByteWriter(out).raw(pays ? Bytes(frame).first(size) : plain);
}

}  // namespace worldhold::packs
