#pragma once

#include <openssl/ssl.h>

#include <memory>

#include "network.h"
#include "openssl.h"

namespace mayfly::detail {

/// Encrypts another link.
///
/// Asio's TLS stream works only inside its handlers, on one thread and on real sockets. This class does no I/O, so any
/// thread can encrypt the tick that it sends, an unauthenticated client's records cost nothing until the server reads
/// them, and tests can use virtual time.
class TlsLink final : public Link {
 public:
  TlsLink(std::shared_ptr<SSL_CTX> context, std::shared_ptr<Link> inner);

  [[nodiscard]] SSL* session() const { return session_.get(); }

  void flush() override;
  void resume_reading() override;
  std::size_t decode() override;
  void close() override;
  void abort() override;
  [[nodiscard]] std::size_t unsent_bytes() const override { return output.size() + inner_->unsent_bytes(); }
  [[nodiscard]] std::size_t unread_bytes() const override { return input.size() + inner_->unread_bytes(); }
  [[nodiscard]] std::size_t memory() const override { return Link::memory() + inner_->memory(); }
  void trim() override {
    Link::trim();
    inner_->trim();
  }

 private:
  static void count_key_update(int is_writing, int version, int content_type, const void* bytes, std::size_t size,
                               SSL* session, void* link);
  void decrypt();
  void send_records();
  void fail(std::string why);
  [[nodiscard]] std::string describe_failure() const;

  std::shared_ptr<SSL_CTX> context_;
  std::shared_ptr<Link> inner_;
  std::unique_ptr<SSL, openssl::Free<SSL_free>> session_;
  int key_updates_ = 0;
  bool has_started_ = false;
  bool is_closed_ = false;
};

}  // namespace mayfly::detail
