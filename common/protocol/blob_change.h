#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "mayfly/wire.pb.h"
#include "schema/model.h"

namespace mayfly::detail {

/// What the sender of a change knows of the receiver's old value.
enum class BlobBase : std::uint8_t {
  Same,
  /// A client's write, which follows one that the server may refuse.
  Expected,
  Unknown,
};

/// Fills in the value of `change`, in its smallest form. Returns false if nothing changed.
bool describe_change(const Blob& blob, std::string_view before, std::string_view after, BlobBase base,
                     wire::BlobChange& change);

/// Returns false if the change is malformed, or is for another value. The result has not been validated.
[[nodiscard]] bool apply_change(const Blob& blob, const wire::BlobChange& change, std::string& value);

/// The form in which a whole blob is sent. The result may point into `buffer`.
std::string_view to_wire(const Blob& blob, std::string_view value, std::string& buffer);

}  // namespace mayfly::detail
