#include "inspectors.h"

#include <spdlog/logger.h>

#include <algorithm>
#include <utility>

#include "base/printable.h"

namespace mayfly::detail {

void Inspectors::admit(PendingConnection pending) {
  // Each inspector costs a keyframe, and a copy of every chunk.
  constexpr std::size_t max_inspectors = 8;
  if (inspectors_.size() == max_inspectors) {
    pending.stream->close(DisconnectReason::ServerFull,
                          "the server has " + std::to_string(max_inspectors) + " inspectors already");
    return;
  }
  const std::string name = printable(pending.connection.value().identity.name);
  logger_.info("{} is inspecting, from {}", name, pending.stream->address());
  inspectors_.push_back({name, std::move(pending.stream), recorder_.subscribe()});
}

void Inspectors::pump(TimePoint now) {
  inspectors_.remove_if([&](Inspector& inspector) {
    serve(inspector, now);
    const std::optional<Disconnected>& end = inspector.stream->end();
    if (end) logger_.info("{} has stopped inspecting: {}", inspector.name, ensure_printable(end->message));
    return end.has_value();
  });
}

void Inspectors::disconnect_all(const Disconnected& why, TimePoint now) {
  if (inspectors_.empty()) return;
  recorder_.wait_for_writer();
  pump(now);
  for (const Inspector& inspector : inspectors_) inspector.stream->close(why);
  inspectors_.clear();
}

void Inspectors::serve(Inspector& inspector, TimePoint now) const {
  MessageStream& stream = *inspector.stream;
  stream.keep_alive(now);
  if (stream.receive()) stream.close(DisconnectReason::ProtocolError, "an inspector may send nothing");
  for (const std::string& frame : inspector.feed->take()) {
    // A keyframe may be larger than the limit, and the next may be queued before it has been sent.
    inspector.largest_frame = std::max(inspector.largest_frame, frame.size());
    if (stream.unsent_bytes() > limits_.max_queued_bytes + 2 * inspector.largest_frame) {
      stream.close(
          DisconnectReason::LimitExceeded,
          "the inspector reads too slowly: over " + std::to_string(limits_.max_queued_bytes) + " bytes are waiting");
    }
    stream.send(MessageKind::Records, {frame});
  }
  if (!inspector.feed->failure.empty())
    stream.close(DisconnectReason::Overloaded, "the server has stopped recording: " + inspector.feed->failure);
}

}  // namespace mayfly::detail
