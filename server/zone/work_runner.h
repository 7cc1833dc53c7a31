#pragma once

#include "client_directory.h"

namespace mayfly::detail {

/// Runs the requests and the parts of clients' frames that other servers have forwarded to this one.
class WorkRunner {
 public:
  WorkRunner(ZoneContext& context, const ClientDirectory& directory) : context_(context), directory_(directory) {}

  void run(ServerLink& link, zone::Call& call);
  void run(ServerLink& link, zone::FramePart& part);
  /// Bounces the queued work whose entities have left, so that it can still reach their new owners in time.
  void bounce_early();

 private:
  // These return whether they have.
  bool bounce_if_gone(ServerLink& link, const zone::Call& call);
  bool bounce_if_gone(ServerLink& link, const zone::FramePart& part);

  ZoneContext& context_;
  const ClientDirectory& directory_;
};

}  // namespace mayfly::detail
