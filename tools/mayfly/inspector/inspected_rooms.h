#pragma once

#include <list>
#include <memory>
#include <string>
#include <string_view>

#include "live_inspection.h"
#include "room_list.h"

namespace mayfly::tool {

/// The rooms of a host that the page has chosen. The last few stay connected, so that each keeps its timeline.
class InspectedRooms {
 public:
  /// `first` is the room that the command line chose, which has begun, or null.
  InspectedRooms(const ClientOptions& options, LiveInspection::Warn warn, std::unique_ptr<LiveInspection> first);

  /// Takes what the rooms have sent.
  void step();
  /// As Inspection::work().
  bool work(TimePoint now);
  /// A request names its room in the parameter `room`. The route "open" connects to it, and until its first tick the
  /// other routes have the status 503.
  Reply answer(std::string_view route, const Parameters& parameters);

 private:
  struct Room {
    std::string name;
    std::unique_ptr<LiveInspection> live;
    /// Why the stream could not be read.
    std::string failure{};
  };

  /// Connects unless it has. A later room may have the name of one that has ended. Throws CaptureError.
  void open(const std::string& name, bool replaces_ended);

  ClientOptions options_;
  LiveInspection::Warn warn_;
  RoomList list_;
  std::string first_name_;
  /// Most recently opened first.
  std::list<Room> rooms_;
  TimePoint now_{};
};

}  // namespace mayfly::tool
