#include "live_capture.h"

#include <cerrno>
#include <filesystem>
#include <system_error>
#include <utility>

#include "base/paths.h"
#include "base/printable.h"
#include "net/conditioner.h"

namespace mayfly::tool {
namespace {

/// The file holds private components, so nobody else can open it, and it is never left behind.
detail::ScratchFile make_scratch_file() {
  detail::ScratchFile scratch =
      detail::create_scratch_file(detail::to_utf8(std::filesystem::temp_directory_path() / "mayfly-inspect-"));
  if (scratch.file) return scratch;
  throw detail::CaptureError(ErrorCode::FileFailed, "cannot create " + detail::printable(scratch.path) + ": " +
                                                        std::generic_category().message(errno));
}

detail::SessionOptions inspecting(const ClientOptions& client) {
  detail::SessionOptions options = detail::session_options_of(client);
  options.feed = detail::Feed::Records;
  options.reconnect_for = {};
  return options;
}

}  // namespace

LiveCapture::LiveCapture(std::unique_ptr<detail::Network> network, const ClientOptions& options,
                         std::uint64_t max_bytes)
    : url_(detail::printable(options.url)),
      max_bytes_(max_bytes),
      scratch_(make_scratch_file()),
      connector_(detail::with_conditions(std::move(network), options.link_conditions),
                 std::make_shared<const detail::SchemaModel>(""), inspecting(options)) {
  Result<detail::Destination> destination = detail::Destination::make(options.url, options);
  if (!destination) throw detail::CaptureError(destination.error());
  end_ = keep(detail::capture_lead());
  const auto lock = connector_.lock();
  connector_.connect(std::move(*destination), detail::credentials_of(options));
}

LiveCapture::~LiveCapture() {
  const auto lock = connector_.lock();
  connector_.session().connection().close();
}

void LiveCapture::step() {
  constexpr int max_frames_per_step = 16;
  const auto lock = connector_.lock();
  connector_.poll();
  detail::MessageStream& stream = *connector_.stream();
  for (int count = 0; count < max_frames_per_step && !end_ && connector_.session().connection().admission(); ++count) {
    const std::optional<detail::WireMessage> message = stream.receive();
    if (!message) break;
    if (message->kind != detail::MessageKind::Records) {
      stream.close(DisconnectReason::ProtocolError, "it cannot be inspected");
    } else if (end_ = keep(message->body); end_) {
      stream.close(DisconnectReason::ClientLeft, "the inspector cannot keep any more");
    } else {
      ++frame_count_;
    }
  }
  if (end_ || !stream.end()) return;
  has_no_such_room_ = stream.end()->reason == DisconnectReason::NoSuchRoom;
  end_ =
      (has_begun() ? "the server at " + url_ + " has gone: " : "cannot inspect " + url_ + ": ") + stream.end()->message;
}

detail::CaptureReader LiveCapture::open() const { return detail::CaptureReader(scratch_.path, {}, url_); }

std::optional<std::string> LiveCapture::keep(std::string_view bytes) {
  const std::string consequence = ", so it has left " + url_;
  size_ += bytes.size();
  if (size_ > max_bytes_) return "the inspector keeps at most " + std::to_string(max_bytes_) + " bytes" + consequence;
  if (std::fwrite(bytes.data(), 1, bytes.size(), scratch_.file.get()) == bytes.size() &&
      std::fflush(scratch_.file.get()) == 0)
    return std::nullopt;
  return "the inspector cannot write its temporary file (" + std::generic_category().message(errno) + ")" + consequence;
}

}  // namespace mayfly::tool
