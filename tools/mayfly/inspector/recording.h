#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "capture/playback.h"
#include "input_types.h"
#include "json/json_codec.h"
#include "protocol/held_rows.h"

namespace mayfly::tool {

/// The client's peer number in its own capture. Every other peer is 0.
inline constexpr auto recording_client = static_cast<std::uint64_t>(detail::HeldRows::this_client);

/// The ticks being inspected: a server's whole capture, or one connection in a client's capture.
class Recording {
 public:
  /// `client` selects the connection, by default the last. Throws CaptureError.
  Recording(detail::CaptureReader file, std::string_view client);

  /// Reads newly appended data, and returns whether there was any.
  bool grow();

  [[nodiscard]] const detail::CaptureReader& file() const { return file_; }
  [[nodiscard]] bool is_clients() const { return file_.header().is_clients(); }
  /// The connection number, as in a Moment. 0 in a server's capture.
  [[nodiscard]] std::uint64_t connection() const { return connection_; }
  [[nodiscard]] detail::TickRange ticks() const { return ticks_; }
  [[nodiscard]] double ticks_per_second() const { return ticks_per_second_; }
  [[nodiscard]] const detail::JsonCodec& codec() const { return *codec_; }
  [[nodiscard]] const detail::SchemaModel& model() const { return codec_->model(); }
  [[nodiscard]] const InputTypes& input_types() const { return input_types_; }

  /// The last keyframe that comes before all of `tick`, or else the first.
  [[nodiscard]] const capture::Index::Entry& keyframe_before(std::uint64_t tick) const;
  /// The tick of the first keyframe after `tick`, or UINT64_MAX if there is none.
  [[nodiscard]] std::uint64_t keyframe_after(std::uint64_t tick) const;

  /// The name of a writer, a caller or a sender.
  [[nodiscard]] std::string name_of(std::uint64_t peer) const;
  /// Accepts an unknown id, since a newer client may name a component that the server lacks.
  [[nodiscard]] std::string component_name(std::uint32_t id) const;

 private:
  void read_index();

  detail::CaptureReader file_;
  std::uint64_t connection_ = 0;
  detail::TickRange ticks_;
  double ticks_per_second_ = 0;
  std::optional<detail::JsonCodec> codec_;
  InputTypes input_types_;
  std::map<std::uint64_t, std::string> names_;
};

}  // namespace mayfly::tool
