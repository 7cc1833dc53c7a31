#pragma once

#include <optional>
#include <string>
#include <vector>

#include "connector/room_client.h"
#include "json/json.h"
#include "window.h"

namespace mayfly::tool {

/// A host's public rooms. It asks the host only while the page asks for them.
class RoomList {
 public:
  explicit RoomList(ClientOptions options);

  /// The rooms of the latest answer whose name, type or properties contain `search`. Asks again if that answer is old.
  [[nodiscard]] detail::Json describe(const std::string& search, Window window, TimePoint now);

 private:
  void refresh(TimePoint now);

  ClientOptions options_;
  detail::Connector connector_;
  detail::RoomClient client_{connector_, options_};
  std::optional<Pending<std::vector<RoomInfo>>> pending_;
  /// Empty until the host has answered.
  std::optional<Result<std::vector<RoomInfo>>> answer_;
  TimePoint answered_at_{};
};

}  // namespace mayfly::tool
