#pragma once

#include <span>
#include <string>
#include <string_view>

#include "api_error.h"
#include "mayfly/client_options.h"
#include "protocol/protocol.h"

// Checks what a caller passes, and converts it to the C++ types.
namespace mayfly::detail {

/// Copies a struct that starts with its size, which may be that of an earlier or a later version of the header.
void copy_options(const void* from, void* to, std::size_t own_size);

/// All zeros for null.
template <class Options>
Options read_options(const Options* given) {
  Options options{};
  if (given != nullptr) copy_options(given, &options, sizeof options);
  return options;
}

template <class T>
std::span<const T> span_of(const T* items, std::size_t count, const char* name) {
  return count != 0 ? std::span(not_null(items, name), count) : std::span<const T>();
}

inline std::string_view view_of(const void* data, std::size_t size, const char* name) {
  return {span_of(static_cast<const char*>(data), size, name).data(), size};
}

/// For a value or a field.
inline std::string_view bytes_of(const void* data, std::size_t size) {
  if (size > max_parsable_bytes) refuse(MAYFLY_ERROR_LIMIT_EXCEEDED, "a value may have at most 1 GiB");
  return view_of(data, size, "the pointer to the data");
}

inline std::string text_of(const char* text) { return text != nullptr ? text : ""; }

/// 0 gives `usual`, and MAYFLY_NONE gives 0.
Duration duration_of(double seconds, Duration usual, const char* name);
/// 0 gives infinity.
double distance_of(double distance, const char* name);

ClientOptions to_cpp(const mayfly_client_options& options);
RoomRequest to_cpp(const mayfly_room_request* request);

}  // namespace mayfly::detail
