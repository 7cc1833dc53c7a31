#pragma once

#include <cstdint>
#include <vector>

#include "mayfly/capture.pb.h"
#include "peers/entity_store.h"

// A store's answers are applied from the form in which a capture records them, so a re-run takes the same path.
namespace mayfly::detail {

class TickProcessor;

void to_capture(std::uint64_t id, const EntityTemplate& values, capture::SavedEntity& saved);
/// Fails for values that do not decode.
Result<SavedEntity> from_capture(const capture::SavedEntity& saved);

/// Ends the request, and brings its entities into the world. Returns the ids of those that were loaded. It fails, and
/// changes nothing, for a reply that does not fit this server.
Result<std::vector<std::uint64_t>> apply_store_reply(TickProcessor& processor, const capture::StoreReply& reply);

}  // namespace mayfly::detail
