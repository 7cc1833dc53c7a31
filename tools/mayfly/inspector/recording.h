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

/// Who a client is in its own capture, where 0 is any other peer.
inline constexpr auto recording_client = static_cast<std::uint64_t>(detail::HeldRows::this_client);

/// The run of ticks that is inspected: all of a server's capture, or one connection of a client's.
class Recording {
 public:
  /// `client` picks that connection, by default the last. Throws CaptureError.
  Recording(detail::CaptureReader file, std::string_view client);

  /// Takes in what has been written since, and says whether there was any.
  bool grow();

  [[nodiscard]] const detail::CaptureReader& file() const { return file_; }
  [[nodiscard]] bool is_clients() const { return file_.header().is_clients(); }
  /// As a Moment counts them; 0 in a server's capture.
  [[nodiscard]] std::uint64_t connection() const { return connection_; }
  [[nodiscard]] detail::TickRange ticks() const { return ticks_; }
  [[nodiscard]] double ticks_per_second() const { return ticks_per_second_; }
  [[nodiscard]] const detail::JsonCodec& codec() const { return *codec_; }
  [[nodiscard]] const detail::SchemaModel& model() const { return codec_->model(); }

  /// The first later tick that can be had without reading this one; the largest number if there is none.
  [[nodiscard]] std::uint64_t keyframe_after(std::uint64_t tick) const;

  /// Of a writer, a caller or a sender.
  [[nodiscard]] const std::string& name_of(std::uint64_t peer) const;
  /// A newer client may name a component that the server lacks.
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

/// A Playback that keeps to a recording's ticks, and can be used again after it has met damage.
class Playhead {
 public:
  explicit Playhead(const Recording& recording) : recording_(recording) {}

  /// Goes to just before the tick after this one.
  void seek(std::uint64_t tick);
  /// As Playback::next_up_to().
  const capture::Record* play_up_to(std::uint64_t tick, const detail::ChangeHandler& handle = nullptr);

  /// Whether it stands somewhere, so that it can play on without a seek.
  [[nodiscard]] bool is_valid() const { return is_valid_; }

  // These are for after a seek.
  [[nodiscard]] detail::Playback& playback() { return *playback_; }
  [[nodiscard]] std::uint64_t tick() const { return playback_->moment().tick(); }
  [[nodiscard]] detail::Replica& replica() { return playback_->state().replica()->rows(); }

 private:
  const Recording& recording_;
  std::optional<detail::Playback> playback_;
  bool is_valid_ = false;
};

}  // namespace mayfly::tool
