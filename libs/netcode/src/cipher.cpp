#include "cipher.hpp"

#include <openssl/core_dispatch.h>
#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/params.h>
#include <openssl/provider.h>
#include <sodium.h>

#include <array>

namespace worldhold::netcode::cipher {
namespace {

using Nonce = std::array<std::uint8_t, 12>;

/// libsodium costs less for each call, and OpenSSL less for each byte.
constexpr std::size_t sodium_bytes_max = 256;

Nonce nonce_of(std::uint64_t sequence) {
  Nonce nonce{};
  save(&nonce[4], sequence);
  return nonce;
}

/// OpenSSL's cipher, called through its provider's table as provider-cipher(7) describes. On each message the EVP
/// functions would look up the key's and the nonce's lengths by name, which costs as much as encrypting 500 bytes.
class ProviderCipher {
 public:
  ProviderCipher() : cipher_(EVP_CIPHER_fetch(nullptr, "ChaCha20-Poly1305", nullptr)) {
    ensure(cipher_ != nullptr, "OpenSSL is configured to offer ChaCha20-Poly1305");
    const OSSL_PROVIDER* provider = EVP_CIPHER_get0_provider(cipher_);
    int no_cache = 0;
    const OSSL_ALGORITHM* algorithms = OSSL_PROVIDER_query_operation(provider, OSSL_OP_CIPHER, &no_cache);
    const OSSL_ALGORITHM* algorithm = algorithms;
    while (algorithm->algorithm_names != nullptr && EVP_CIPHER_is_a(cipher_, algorithm->algorithm_names) == 0) {
      ++algorithm;
    }
    ensure(algorithm->algorithm_names != nullptr, "OpenSSL's provider lists its cipher");
    const auto find = [algorithm](int id) {
      const OSSL_DISPATCH* entry = algorithm->implementation;
      while (entry->function_id != id) ensure((entry++)->function_id != 0, "OpenSSL's cipher has all its functions");
      return entry;
    };
    begin_seal_ = OSSL_FUNC_cipher_encrypt_init(find(OSSL_FUNC_CIPHER_ENCRYPT_INIT));
    begin_open_ = OSSL_FUNC_cipher_decrypt_init(find(OSSL_FUNC_CIPHER_DECRYPT_INIT));
    update_ = OSSL_FUNC_cipher_update(find(OSSL_FUNC_CIPHER_UPDATE));
    finish_ = OSSL_FUNC_cipher_final(find(OSSL_FUNC_CIPHER_FINAL));
    get_ = OSSL_FUNC_cipher_get_ctx_params(find(OSSL_FUNC_CIPHER_GET_CTX_PARAMS));
    free_ = OSSL_FUNC_cipher_freectx(find(OSSL_FUNC_CIPHER_FREECTX));
    context_ = OSSL_FUNC_cipher_newctx(find(OSSL_FUNC_CIPHER_NEWCTX))(OSSL_PROVIDER_get0_provider_ctx(provider));
    ensure(context_ != nullptr, "OpenSSL makes a cipher context");
    OSSL_PROVIDER_unquery_operation(provider, OSSL_OP_CIPHER, algorithms);
  }
  ProviderCipher(const ProviderCipher&) = delete;
  ProviderCipher& operator=(const ProviderCipher&) = delete;
  ~ProviderCipher() {
    free_(context_);
    EVP_CIPHER_free(cipher_);
  }

  bool seal(const Key& key, const Nonce& nonce, Bytes associated, MutableBytes text) {
    return begin_seal_(context_, key.data(), key.size(), nonce.data(), nonce.size(), nullptr) == 1 &&
           run(associated, text) && get_(context_, tag_after(text).data()) == 1;
  }

  bool open(const Key& key, const Nonce& nonce, Bytes associated, MutableBytes text) {
    return begin_open_(context_, key.data(), key.size(), nonce.data(), nonce.size(), tag_after(text).data()) == 1 &&
           run(associated, text);
  }

 private:
  static std::array<OSSL_PARAM, 2> tag_after(MutableBytes text) {
    return {
        {OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_AEAD_TAG, text.data() + text.size(), tag_bytes), OSSL_PARAM_END}};
  }

  bool run(Bytes associated, MutableBytes text) {
    std::size_t written = 0;
    return (associated.empty() ||
            update_(context_, nullptr, &written, associated.size(), associated.data(), associated.size()) == 1) &&
           update_(context_, text.data(), &written, text.size(), text.data(), text.size()) == 1 &&
           finish_(context_, nullptr, &written, 0) == 1;
  }

  EVP_CIPHER* cipher_;  // Keeps the provider loaded.
  void* context_;
  OSSL_FUNC_cipher_encrypt_init_fn* begin_seal_;
  OSSL_FUNC_cipher_decrypt_init_fn* begin_open_;
  OSSL_FUNC_cipher_update_fn* update_;
  OSSL_FUNC_cipher_final_fn* finish_;
  OSSL_FUNC_cipher_get_ctx_params_fn* get_;
  OSSL_FUNC_cipher_freectx_fn* free_;
};

/// ChaCha20 has no key schedule, so one context serves every client, and stays in the cache.
ProviderCipher& openssl() {
  thread_local ProviderCipher cipher;
  return cipher;
}

}  // namespace

void prepare() { ensure(sodium_init() >= 0, "libsodium starts"); }

bool same(const Key& a, const Key& b) { return crypto_verify_32(a.data(), b.data()) == 0; }

void seal(const Key& key, std::uint64_t sequence, Bytes associated, MutableBytes sealed) {
  const Nonce nonce = nonce_of(sequence);
  const MutableBytes text = sealed.first(sealed.size() - tag_bytes);
  if (text.size() > sodium_bytes_max) return ensure(openssl().seal(key, nonce, associated, text), "OpenSSL encrypts");
  crypto_aead_chacha20poly1305_ietf_encrypt(sealed.data(), nullptr, text.data(), text.size(), associated.data(),
                                            associated.size(), nullptr, nonce.data(), key.data());
}

bool open(const Key& key, std::uint64_t sequence, Bytes associated, MutableBytes sealed) {
  const Nonce nonce = nonce_of(sequence);
  const MutableBytes text = sealed.first(sealed.size() - tag_bytes);
  if (text.size() > sodium_bytes_max) return openssl().open(key, nonce, associated, text);
  return crypto_aead_chacha20poly1305_ietf_decrypt(text.data(), nullptr, nullptr, sealed.data(), sealed.size(),
                                                   associated.data(), associated.size(), nonce.data(), key.data()) == 0;
}

}  // namespace worldhold::netcode::cipher
