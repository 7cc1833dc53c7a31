#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "mayfly/hosting.h"
#include "mayfly/room_type.h"

namespace mayfly {

namespace detail {
class RoomHostCore;
}

/// Serves many rooms on one port. Of its options, it uses `server`, `dev`, `rooms`, `store`, `world_file` and
/// `drain_time`.
class RoomHost {
 public:
  /// Throws UsageError for a type or an option that is out of range.
  RoomHost(const Schema& schema, std::vector<RoomType> types, HostingOptions options = {});
  RoomHost(const RoomHost&) = delete;
  RoomHost& operator=(const RoomHost&) = delete;
  /// Closes the rooms that are still running.
  ~RoomHost();

  /// Reads the world files, opens the store, listens and joins the cluster. Does nothing the second time.
  Result<> listen();
  /// After listen(), it has the actual port.
  [[nodiscard]] const std::string& url() const;
  /// Listens, and serves until it has been stopped and its rooms have ended. It fails if a room's last commit did.
  Result<> run();

  // These two are thread-safe.
  /// Takes no more rooms or players, and stops once the rooms are empty or `drain_time` has passed.
  void drain();
  void stop();

 private:
  std::unique_ptr<detail::RoomHostCore> core_;
};

/// Hosting, with the settings of a room host.
class RoomHosting : public Hosting {
 public:
  explicit RoomHosting(HostingOptions defaults = {});

  using Hosting::run;
  /// Serves rooms until a signal comes, and returns the exit status.
  [[nodiscard]] int run(const Schema& schema, std::vector<RoomType> types);
};

/// A complete `main` for a room host.
[[nodiscard]] int host_rooms(int argc, const char* const* argv, const Schema& schema, std::vector<RoomType> types,
                             HostingOptions defaults = {});

}  // namespace mayfly
