#include "tls_link.h"

#include <algorithm>
#include <array>
#include <new>
#include <utility>

namespace mayfly::detail {
namespace {

constexpr std::size_t record_bytes = SSL3_RT_MAX_PLAIN_LENGTH;

/// A key update costs the receiver far more than the sender, and no connection lasts long enough to need this many.
constexpr int max_key_updates = 100;

constexpr std::string_view protocol_version_alert{"\x15\x03\x03\x00\x02\x02\x46", 7};

/// Whether the last call failed on bytes that are not TLS at all.
bool is_not_tls() {
  const int reason = ERR_GET_REASON(ERR_peek_error());
  return reason == SSL_R_WRONG_VERSION_NUMBER || reason == SSL_R_HTTP_REQUEST;
}

std::string describe_failure(const SSL* session) {
  const auto verdict = SSL_get_verify_result(session);
  if (verdict != X509_V_OK) return openssl::describe_verdict(verdict);
  if (is_not_tls()) return "the other end does not speak TLS";
  return "TLS failed: " + openssl::take_error();
}

bool has_sent_finished(const SSL* session) {
  char unused = 0;
  return SSL_get_finished(session, &unused, 0) != 0;
}

}  // namespace

TlsLink::TlsLink(std::shared_ptr<SSL_CTX> context, std::shared_ptr<Link> inner, WorkQueue* work_queue)
    : context_(std::move(context)),
      inner_(std::move(inner)),
      session_(std::make_shared<Session>()),
      work_queue_(work_queue) {
  session_->ssl.reset(SSL_new(context_.get()));
  if (!session_->ssl) throw std::bad_alloc();
  SSL_set_bio(session(), BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
  SSL_set_msg_callback(session(), count_key_update);
  SSL_set_msg_callback_arg(session(), &session_->key_updates);
  address = inner_->address.starts_with("tcp:") ? "tls" + inner_->address.substr(3) : inner_->address;
}

void TlsLink::flush() {
  if (!established) return;
  while (!output.empty()) {
    const std::string_view piece = output.view().substr(0, record_bytes);
    // Writing to memory fails only on a broken session, which reading reports.
    if (!end && !is_closed_) SSL_write(session(), piece.data(), static_cast<int>(piece.size()));
    output.consume(piece.size());
    send_records();
  }
  inner_->flush();
}

void TlsLink::resume_reading() {
  inner_->input_limit = record_bytes + (input_full() ? 0 : input_limit - input.size());
  inner_->resume_reading();
}

std::size_t TlsLink::decode() {
  last_received_at = std::max(last_received_at, inner_->last_received_at);
  if (end || is_closed_ || input_full()) return 0;
  const std::string_view records = inner_->input.view().substr(0, job_ ? 0 : record_bytes);
  // A client speaks first, so it starts with no input.
  const bool must_start = !std::exchange(has_started_, true) && SSL_is_server(session()) == 0;
  if (must_start || !records.empty()) {
    BIO_write(SSL_get_rbio(session()), records.data(), static_cast<int>(records.size()));
    inner_->input.consume(records.size());
    decrypt();
  } else if (inner_->end && inner_->input.empty()) {
    end = *inner_->end + (inner_->established && !established ? " during the TLS handshake" : "");
  }
  resume_reading();
  return records.size();
}

void TlsLink::close() {
  if (is_closed_) return;
  flush();
  if (established && !end) SSL_shutdown(session());
  if (!job_) send_records();
  job_.reset();
  is_closed_ = true;
  inner_->close();
  inner_->input.release();
}

void TlsLink::abort() {
  if (job_) fail("it was given up");
  output.release();
  inner_->abort();
  inner_->input.release();
}

void TlsLink::count_key_update(int is_writing, int /*version*/, int content_type, const void* bytes, std::size_t size,
                               SSL* /*session*/, void* count) {
  const bool is_key_update =
      content_type == SSL3_RT_HANDSHAKE && size != 0 && *static_cast<const unsigned char*>(bytes) == SSL3_MT_KEY_UPDATE;
  if (is_writing == 0 && is_key_update) ++*static_cast<int*>(count);
}

void TlsLink::Session::read(ByteQueue& plaintext) {
  std::array<char, record_bytes> plain;  // NOLINT(cppcoreguidelines-pro-type-member-init): SSL_read() fills it
  int size = 0;
  ERR_clear_error();
  while ((size = SSL_read(ssl.get(), plain.data(), plain.size())) > 0) {
    plaintext.append({plain.data(), static_cast<std::size_t>(size)});
  }
  const int outcome = SSL_get_error(ssl.get(), size);
  if (outcome == SSL_ERROR_WANT_READ) return;
  is_peer_plaintext = is_not_tls();
  failure = outcome == SSL_ERROR_ZERO_RETURN ? "the other end closed it" : describe_failure(ssl.get());
}

void TlsLink::decrypt() {
  if (work_queue_ == nullptr) {
    session_->read(input);
    finish_decrypting();
    return;
  }
  job_ = work_queue_->submit(
      [session = session_] {
        // It stays empty: early data is off, so a client has no keys until it has the server's answer.
        ByteQueue plaintext;
        session->read(plaintext);
      },
      [this] {
        job_.reset();
        if (has_sent_finished(session())) work_queue_ = nullptr;
        finish_decrypting();
      });
}

void TlsLink::finish_decrypting() {
  send_records();
  if (!established && SSL_is_init_finished(session()) == 1) established = true;
  if (session_->failure) {
    // OpenSSL sends nothing to a plaintext client. The alert lets that client tell its user that the server needs TLS.
    if (session_->is_peer_plaintext && SSL_is_server(session()) == 1 && !established)
      inner_->output.append(protocol_version_alert);
    fail(*session_->failure);
  } else if (session_->key_updates > max_key_updates) {
    fail("the other end changed its TLS keys over " + std::to_string(max_key_updates) + " times");
  } else {
    established ? flush() : inner_->flush();
  }
}

void TlsLink::send_records() {
  BIO* written = SSL_get_wbio(session());
  char* bytes = nullptr;
  if (const auto size = BIO_get_mem_data(written, &bytes); size > 0) {
    inner_->output.append({bytes, static_cast<std::size_t>(size)});
    BIO_reset(written);
  }
}

void TlsLink::fail(std::string why) {
  end = std::move(why);
  close();
}

}  // namespace mayfly::detail
