#pragma once

#include "event_payload.h"

namespace mayfly::detail {

/// Expands the compact values of a parsed frame. Returns false if one is malformed.
[[nodiscard]] inline bool expand_frame(wire::PeerFrame& frame, const SchemaModel& model) {
  for (wire::Emission& emission : *frame.mutable_emissions()) {
    if (!expand_payload(*emission.mutable_event(), model)) return false;
  }
  for (wire::Write& write : *frame.mutable_writes()) {
    for (wire::BlobChange& change : *write.mutable_blob_changes()) {
      const ComponentType* type =
          is_compact(change.value()) && change.splices().empty() ? model.find_component(write.component()) : nullptr;
      if (type != nullptr && change.blob() < type->blobs.size() &&
          !expand_floats(scope_of(type->blobs[change.blob()]), *change.mutable_value()))
        return false;
    }
  }
  return true;
}

}  // namespace mayfly::detail
