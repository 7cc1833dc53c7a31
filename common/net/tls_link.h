#pragma once

#include <openssl/ssl.h>

#include <memory>
#include <optional>
#include <string>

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
  /// Only a server may have a `work_queue`, on which it answers the ClientHello.
  TlsLink(std::shared_ptr<SSL_CTX> context, std::shared_ptr<Link> inner, WorkQueue* work_queue = nullptr);

  [[nodiscard]] SSL* session() const { return session_->ssl.get(); }

  void flush() override;
  void resume_reading() override;
  std::size_t decode() override;
  void close() override;
  void abort() override;
  [[nodiscard]] std::size_t unsent_bytes() const override { return output.size() + inner_->unsent_bytes(); }
  [[nodiscard]] std::size_t unread_bytes() const override { return input.size() + inner_->unread_bytes(); }
  [[nodiscard]] std::size_t memory() const override { return Link::memory() + inner_->memory(); }
  PacketCounts count_packets() override { return inner_->count_packets(); }
  void trim() override {
    Link::trim();
    inner_->trim();
  }

 private:
  /// What a job on the work queue uses. The job may outlive the link.
  struct Session {
    /// Appends the plaintext of the records that have arrived to `plaintext`, and advances the handshake.
    void read(ByteQueue& plaintext);

    std::unique_ptr<SSL, openssl::Free<SSL_free>> ssl;
    int key_updates = 0;
    /// Why read() failed. OpenSSL's own record of that belongs to the thread that called it.
    std::optional<std::string> failure{};
    bool is_peer_plaintext = false;
  };

  static void count_key_update(int is_writing, int version, int content_type, const void* bytes, std::size_t size,
                               SSL* session, void* count);
  void decrypt();
  void finish_decrypting();
  void send_records();
  void fail(std::string why);

  std::shared_ptr<SSL_CTX> context_;
  std::shared_ptr<Link> inner_;
  std::shared_ptr<Session> session_;
  /// Null once the ClientHello has been answered.
  WorkQueue* work_queue_;
  /// While it is set, only the job may use the session.
  Registration job_;
  bool has_started_ = false;
  bool is_closed_ = false;
};

}  // namespace mayfly::detail
