#pragma once

#include <string>
#include <string_view>

#include "message_type.h"
#include "model.h"

// Floats with a precision, inside a blob or an event. At both ends they are ordinary Protobuf floats that have been
// rounded. On the wire they are *compact*: counts of their precision, as docs/wire.md describes.
namespace mayfly::detail {

/// The message whose fields a value holds.
struct RoundingScope {
  const MessageType* type;
  /// In an event, a precision applies to a plain field too. In a blob's parent, plain fields are columns.
  bool is_event;
};

inline RoundingScope scope_of(const Blob& blob) { return {blob.parent, false}; }
inline RoundingScope scope_of(const EventType& event) { return {event.payload, true}; }

/// Leaves a malformed value as it is.
void round_floats(RoundingScope scope, std::string& bytes);

/// Returns the compact form of `bytes`, in `buffer`, if that is smaller and expands to exactly `bytes`. Otherwise
/// returns `bytes`.
std::string_view compact_floats(RoundingScope scope, std::string_view bytes, std::string& buffer);

/// A compact value starts with a zero, which no Protobuf field does.
inline bool is_compact(std::string_view bytes) { return bytes.starts_with('\0'); }

/// Replaces a compact value with its ordinary form, and leaves any other as it is. Returns false if it is malformed.
[[nodiscard]] bool expand_floats(RoundingScope scope, std::string& bytes);

}  // namespace mayfly::detail
