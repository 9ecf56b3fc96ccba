#include <openssl/pem.h>
#include <openssl/rand.h>
#include <openssl/x509v3.h>

#include "worldhold/base/bytes.hpp"
#include "worldhold/net/tls.hpp"

namespace worldhold::net {

std::string make_certificate() {
  constexpr long day_seconds = 86'400;
  const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"),
                                                                EVP_PKEY_free);
  const std::unique_ptr<X509, decltype(&X509_free)> certificate(X509_new(), X509_free);
  const std::unique_ptr<BIO, decltype(&BIO_free)> text(BIO_new(BIO_s_mem()), BIO_free);
  const std::unique_ptr<X509_EXTENSION, decltype(&X509_EXTENSION_free)> names(
      X509V3_EXT_conf_nid(nullptr, nullptr, NID_subject_alt_name, "DNS:localhost,IP:127.0.0.1"), X509_EXTENSION_free);
  std::uint8_t serial[sizeof(std::uint64_t)];
  ensure(key && certificate && text && names && RAND_bytes(serial, sizeof serial) == 1, "OpenSSL makes a key");

  X509* made = certificate.get();
  X509_NAME* name = X509_get_subject_name(made);
  X509_gmtime_adj(X509_getm_notBefore(made), -day_seconds);
  X509_gmtime_adj(X509_getm_notAfter(made), day_seconds * 365 * 20);
  const bool written =
      X509_set_version(made, X509_VERSION_3) == 1 &&
      ASN1_INTEGER_set_uint64(X509_get_serialNumber(made), load<std::uint64_t>(serial)) == 1 &&
      X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC, bytes_of("Worldhold").data(), -1, -1, 0) == 1 &&
      X509_set_issuer_name(made, name) == 1 && X509_set_pubkey(made, key.get()) == 1 &&
      X509_add_ext(made, names.get(), -1) == 1 && X509_sign(made, key.get(), EVP_sha256()) > 0 &&
      PEM_write_bio_X509(text.get(), made) == 1 &&
      PEM_write_bio_PrivateKey(text.get(), key.get(), nullptr, nullptr, 0, nullptr, nullptr) == 1;
  ensure(written, "OpenSSL signs a certificate");
  char* bytes = nullptr;
  const long size = BIO_get_mem_data(text.get(), &bytes);
  return {bytes, static_cast<std::size_t>(size)};
}

}  // namespace worldhold::net
