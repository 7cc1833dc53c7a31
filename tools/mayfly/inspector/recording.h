#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "capture/playback.h"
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
  std::map<std::uint64_t, std::string> names_;
};

/// A Playback that is limited to a recording's ticks, and can be reused after a read error.
class Playhead {
 public:
  explicit Playhead(const Recording& recording) : recording_(recording) {}

  /// Plays through `tick`, and stops just before the next tick.
  void seek(std::uint64_t tick);
  /// As Playback::next_up_to().
  const capture::Record* play_up_to(std::uint64_t tick, const detail::ChangeHandler& handle = nullptr);

  /// Whether playback can continue without a seek.
  [[nodiscard]] bool is_valid() const { return is_valid_; }

  // Valid only after a seek.
  [[nodiscard]] detail::Playback& playback() { return *playback_; }
  [[nodiscard]] std::uint64_t tick() const { return playback_->moment().tick(); }
  [[nodiscard]] detail::Replica& replica() { return playback_->state().replica()->rows(); }

 private:
  const Recording& recording_;
  std::optional<detail::Playback> playback_;
  bool is_valid_ = false;
};

}  // namespace mayfly::tool
