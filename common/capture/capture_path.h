#pragma once

#include <string>

#include "base/files.h"

// Decides what becomes of a file that is where a capture is to be written. All here throw CaptureError.
namespace mayfly::detail {

/// Refuses anything other than a capture, which a slip in a name must not destroy, and one that is being written.
void require_replaceable(const std::string& path);

struct ClaimedPath {
  /// Empty, private to its owner, and locked. A pipe or a device is taken as it is.
  OpenFile file;
  /// The new name of the capture that was there, if any.
  std::string earlier{};
};

/// Refuses the same, and renames an earlier capture.
ClaimedPath claim_capture_path(const std::string& path);

}  // namespace mayfly::detail
