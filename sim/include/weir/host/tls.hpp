#pragma once

#include <memory>
#include <optional>
#include <string>

struct ssl_ctx_st;
struct ssl_st;

namespace weir::host {

/// A new self-signed certificate, for loopback and one more address. Its key never leaves memory.
class Certificate {
 public:
  explicit Certificate(const std::string& address);

  [[nodiscard]] const std::string& pem() const { return pem_; }

 private:
  friend class TlsSession;

  std::shared_ptr<ssl_ctx_st> context_;
  std::string pem_;
};

/// The server's end of TLS, from memory to memory.
class TlsSession {
 public:
  explicit TlsSession(const Certificate& certificate);

  /// Adds the plain text to `plain`. False once the peer has ended the session, or broken it.
  bool decrypt(std::string_view received, std::string& plain);
  void encrypt(std::string_view plain);
  /// Moves what is to be sent to the end of `bytes`.
  void take_output(std::string& bytes);

 private:
  std::shared_ptr<ssl_st> session_;
};

}  // namespace weir::host
