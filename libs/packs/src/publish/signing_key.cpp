#include "signing_key.hpp"

#include <fmt/core.h>
#include <openssl/evp.h>
#include <openssl/pem.h>

#include "../owned.hpp"

namespace worldhold::packs {
namespace {

using KeyPair = Owned<EVP_PKEY, EVP_PKEY_free>;

int give_no_password(char* /*buffer*/, int /*size*/, int /*writing*/, void* /*context*/) { return -1; }

}  // namespace

Result<SigningKey> SigningKey::read(const fs::path& file) {
  const auto text = read_file(file, 1 << 16);
  if (!text) return fail(text.error());
  const Owned<BIO, BIO_free> in(BIO_new_mem_buf(text->data(), static_cast<int>(text->size())));
  const KeyPair pair(in ? PEM_read_bio_PrivateKey(in.get(), nullptr, give_no_password, nullptr) : nullptr);
  SigningKey key;
  std::size_t size = key.secret_.size();
  if (!pair || EVP_PKEY_get_id(pair.get()) != EVP_PKEY_ED25519 ||
      EVP_PKEY_get_raw_private_key(pair.get(), key.secret_.data(), &size) != 1 ||
      EVP_PKEY_get_raw_public_key(pair.get(), key.public_key_.data(), &size) != 1) {
    return fail(Errc::invalid_argument,
                fmt::format("{} is not an Ed25519 private key in PEM without a password", file.string()));
  }
  return key;
}

Result<SigningKey> SigningKey::create(const fs::path& file) {
  const KeyPair pair(EVP_PKEY_Q_keygen(nullptr, nullptr, "ED25519"));
  const Owned<BIO, BIO_free> out(BIO_new(BIO_s_mem()));
  ensure(pair && PEM_write_bio_PrivateKey(out.get(), pair.get(), nullptr, nullptr, 0, nullptr, nullptr) == 1,
         "OpenSSL has Ed25519");
  char* text = nullptr;
  const auto size = static_cast<std::size_t>(BIO_get_mem_data(out.get(), &text));
  return replace_file(file, bytes_of({text, size}), 0600).and_then([&] { return read(file); });
}

Buffer SigningKey::sign(assets::Root root) const {
  root.key = public_key_;
  Buffer bytes = encode_root(root);
  std::size_t size = root.signature.size();
  const std::size_t signed_size = bytes.size() - size;
  const KeyPair pair(EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, nullptr, secret_.data(), secret_.size()));
  const Owned<EVP_MD_CTX, EVP_MD_CTX_free> context(EVP_MD_CTX_new());
  ensure(EVP_DigestSignInit(context.get(), nullptr, nullptr, nullptr, pair.get()) == 1 &&
             EVP_DigestSign(context.get(), bytes.data() + signed_size, &size, bytes.data(), signed_size) == 1,
         "OpenSSL signs");
  return bytes;
}

}  // namespace worldhold::packs
