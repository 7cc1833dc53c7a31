#include "frame_parser.h"

#include "frame_check.h"
#include "protocol/entry_count.h"
#include "protocol/frame_expansion.h"

namespace mayfly::detail {

wire::PeerFrame* FrameParser::parse(RemotePeer& client, const WireMessage& message) {
  // A reused message keeps each field's peak capacity, and a client could inflate every field in turn.
  constexpr std::size_t bytes_per_renewal = std::size_t{1} << 20U;
  if (parsed_bytes_ > bytes_per_renewal) {
    wire::PeerFrame().Swap(&frame_);
    parsed_bytes_ = 0;
  }
  if (!client.is_worker()) parsed_bytes_ += message.body.size();

  if (const std::optional<Disconnected> objection = find_violation(client, message)) {
    client.stream().close(objection->reason, objection->message);
    return nullptr;
  }
  client.stream().throttle.spend(static_cast<std::size_t>(frame_.emissions_size()) + frame_.requests_size(), 0);
  return &frame_;
}

std::optional<Disconnected> FrameParser::find_violation(const RemotePeer& client, const WireMessage& message) {
  const auto malformed = [](std::string_view fault) {
    return Disconnected{DisconnectReason::ProtocolError, "the client sent " + std::string(fault)};
  };
  const std::size_t most = limits_.max_list_entries;
  const bool is_counted = !client.is_worker() && message.body.size() > most;
  EntryCount entries;
  if (is_counted) entries.add_frame(message.body);
  if (entries.total() <= most) {
    if (!message.parse(MessageKind::PeerFrame, frame_) || !expand_frame(frame_, model_))
      return malformed("a malformed message");
    if (is_counted)
      entries.add_values(frame_, model_, [&](std::uint64_t id) { return router_.awaited_from(client.id(), id); });
  }
  if (entries.total() > most) {
    return Disconnected{
        DisconnectReason::LimitExceeded,
        "a frame has " + std::to_string(entries.total()) + " list entries, over the limit of " + std::to_string(most)};
  }
  const std::string_view fault = find_fault(frame_, client.id(), model_, router_);
  return fault.empty() ? std::nullopt : std::optional(malformed(fault));
}

}  // namespace mayfly::detail
