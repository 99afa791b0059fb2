#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <array>
#include <stdexcept>
#include <weir/host/tls.hpp>

namespace weir::host {
namespace {

constexpr long day_seconds = 86'400;
constexpr long valid_days = 365;

void require_tls(bool has_worked) {
  if (!has_worked) {
    throw std::runtime_error(std::string("OpenSSL: ") + ERR_error_string(ERR_get_error(), nullptr));
  }
}

void move_out(BIO* memory, std::string& bytes) {
  const std::size_t before = bytes.size();
  bytes.resize(before + BIO_ctrl_pending(memory));
  BIO_read(memory, bytes.data() + before, static_cast<int>(bytes.size() - before));
}

std::shared_ptr<X509> self_signed(EVP_PKEY* key, const std::string& address) {
  std::shared_ptr<X509> certificate(X509_new(), X509_free);
  X509* const made = certificate.get();
  X509_set_version(made, X509_VERSION_3);
  ASN1_INTEGER_set(X509_get_serialNumber(made), 1);
  X509_gmtime_adj(X509_getm_notBefore(made), -day_seconds);
  X509_gmtime_adj(X509_getm_notAfter(made), valid_days * day_seconds);
  X509_NAME* const name = X509_get_subject_name(made);
  X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC, reinterpret_cast<const unsigned char*>("Weir"), -1, -1, 0);
  X509_set_issuer_name(made, name);
  X509_set_pubkey(made, key);
  const std::string names = "DNS:localhost,IP:127.0.0.1,IP:::1,IP:" + address;
  const std::shared_ptr<X509_EXTENSION> extension(
      X509V3_EXT_conf_nid(nullptr, nullptr, NID_subject_alt_name, names.c_str()), X509_EXTENSION_free);
  require_tls(extension && X509_add_ext(made, extension.get(), -1) == 1 && X509_sign(made, key, EVP_sha256()) > 0);
  return certificate;
}

int choose_protocol(SSL* /*session*/, const unsigned char** chosen, unsigned char* size, const unsigned char* offered,
                    unsigned offered_size, void* /*unused*/) {
  constexpr std::string_view known = "\x02h2\x08http/1.1";
  const int outcome =
      SSL_select_next_proto(const_cast<unsigned char**>(chosen), size,
                            reinterpret_cast<const unsigned char*>(known.data()), known.size(), offered, offered_size);
  return outcome == OPENSSL_NPN_NEGOTIATED ? SSL_TLSEXT_ERR_OK : SSL_TLSEXT_ERR_NOACK;
}

}  // namespace

Certificate::Certificate(const std::string& address) : context_(SSL_CTX_new(TLS_server_method()), SSL_CTX_free) {
  const std::shared_ptr<EVP_PKEY> key(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), EVP_PKEY_free);
  require_tls(context_ && key);
  const std::shared_ptr<X509> certificate = self_signed(key.get(), address);
  const std::shared_ptr<BIO> text(BIO_new(BIO_s_mem()), BIO_free);
  require_tls(SSL_CTX_use_cert_and_key(context_.get(), certificate.get(), key.get(), nullptr, 1) == 1 &&
              PEM_write_bio_X509(text.get(), certificate.get()) == 1);
  move_out(text.get(), pem_);
  SSL_CTX_set_alpn_select_cb(context_.get(), choose_protocol, nullptr);
}

TlsSession::TlsSession(const Certificate& certificate) : session_(SSL_new(certificate.context_.get()), SSL_free) {
  require_tls(session_ != nullptr);
  SSL_set_bio(session_.get(), BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
  SSL_set_accept_state(session_.get());
}

bool TlsSession::decrypt(std::string_view received, std::string& plain) {
  ERR_clear_error();
  BIO_write(SSL_get_rbio(session_.get()), received.data(), static_cast<int>(received.size()));
  std::array<char, SSL3_RT_MAX_PLAIN_LENGTH> piece{};
  std::size_t size = 0;
  while (SSL_read_ex(session_.get(), piece.data(), piece.size(), &size) == 1) {
    plain.append(piece.data(), size);
  }
  return SSL_get_error(session_.get(), 0) == SSL_ERROR_WANT_READ;
}

void TlsSession::encrypt(std::string_view plain) {
  SSL_write(session_.get(), plain.data(), static_cast<int>(plain.size()));
}

void TlsSession::take_output(std::string& bytes) { move_out(SSL_get_wbio(session_.get()), bytes); }

}  // namespace weir::host
