#pragma once

#include <string>

#include "base/files.h"

// Handles an existing file at the path of a new capture. These functions throw CaptureError.
namespace mayfly::detail {

/// Refuses a file that is not a capture, so that a mistyped name cannot destroy it, and a capture that is being
/// written.
void require_replaceable(const std::string& path);

struct ClaimedPath {
  /// Empty, locked, and accessible only to its owner. A pipe or a device is used as it is.
  OpenFile file;
  /// The new name of the capture that was there, if any.
  std::string earlier{};
};

/// Opens the path. It refuses what require_replaceable() does, and renames an existing capture.
ClaimedPath claim_capture_path(const std::string& path);

}  // namespace mayfly::detail
