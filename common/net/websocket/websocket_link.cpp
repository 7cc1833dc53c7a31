#include "websocket_link.h"

#include <algorithm>
#include <utility>

#include "http_head.h"

namespace mayfly::detail::websocket {
namespace {

/// One decode() takes no more than this, so that the caller's rate limit and `input_limit` apply in between. It holds
/// all that TLS decrypts at once.
constexpr std::size_t max_decoded_bytes = std::size_t{32} * 1024;

}  // namespace

WebSocketLink::WebSocketLink(Side side, std::unique_ptr<Upgrade> upgrade, std::shared_ptr<Link> inner, Url remote)
    : side_(side), upgrade_(std::move(upgrade)), inner_(std::move(inner)), remote_(std::move(remote)) {
  address = remote_.to_string();
  if (side_ == Side::Client) inner_->write(upgrade_->request());
}

void WebSocketLink::flush() { write({}); }

void WebSocketLink::write(std::string_view bytes) {
  if (!codec_) return output.append(bytes);
  if (!end && !is_closed_) {
    codec_->write(output.view());
    codec_->write(bytes);
    inner_->flush();
  }
  output.consume(output.size());
}

void WebSocketLink::resume_reading() {
  inner_->input_limit = input_full() ? 1 : input_limit - input.size();
  inner_->resume_reading();
}

std::size_t WebSocketLink::decode() {
  last_received_at = std::max(last_received_at, inner_->last_received_at);
  if (end || is_closed_ || input_full()) return 0;
  const std::size_t decrypted = inner_->input.empty() ? inner_->decode() : 0;
  last_received_at = std::max(last_received_at, inner_->last_received_at);
  const std::size_t consumed = codec_ ? read_frames() : read_head();
  if (!end && inner_->end && inner_->input.empty())
    end = *inner_->end + (inner_->established && !established ? " during the WebSocket upgrade" : "");
  // Waiting for the output to drain bounds what a peer that pings and never reads can cost.
  if (!end && codec_ && inner_->unsent_bytes() == 0 && codec_->write_pong()) inner_->flush();
  resume_reading();
  return std::max(decrypted, consumed);
}

void WebSocketLink::close() {
  if (is_closed_) return;
  flush();
  is_closed_ = true;
  if (codec_) {
    codec_->write_close();
  } else if (upgrade_ && side_ == Side::Server) {
    inner_->output.append(unavailable_response());
  }
  inner_->close();
  inner_->input.release();
}

void WebSocketLink::abort() {
  output.release();
  inner_->abort();
  inner_->input.release();
}

std::size_t WebSocketLink::read_head() {
  if (inner_->input.empty()) return 0;
  const std::size_t known = head_.size();
  head_ += inner_->input.view().substr(0, max_head_bytes + 1 - known);
  const std::size_t blank_line = head_.find(end_of_head, known - std::min(known, end_of_head.size()));
  if (blank_line != std::string::npos) head_.resize(blank_line + end_of_head.size());
  const std::size_t consumed = head_.size() - known;
  inner_->input.consume(consumed);
  if (const std::optional<Upgrade::Outcome> outcome = upgrade_->read(head_)) finish_upgrade(*outcome);
  return consumed;
}

void WebSocketLink::finish_upgrade(const Upgrade::Outcome& outcome) {
  upgrade_.reset();
  std::string().swap(head_);
  inner_->output.append(outcome.reply);
  if (outcome.failure) return fail(*outcome.failure);
  if (outcome.forwarded_host) address = Url{remote_.scheme, *outcome.forwarded_host}.to_string();
  codec_.emplace(side_, inner_->output);
  established = true;
  flush();
}

std::size_t WebSocketLink::read_frames() {
  const std::string_view frames = inner_->input.view().substr(0, max_decoded_bytes);
  if (frames.empty()) return 0;
  inner_->input.consume(frames.size());
  if (std::optional<std::string> failure = codec_.value().read(frames, input)) fail(std::move(*failure));
  return frames.size();
}

void WebSocketLink::fail(std::string why) {
  close();
  end = std::move(why);
}

}  // namespace mayfly::detail::websocket
