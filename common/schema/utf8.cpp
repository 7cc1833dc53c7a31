#include "utf8.h"

#include <google/protobuf/stubs/common.h>

#include <nlohmann/json.hpp>

#if GOOGLE_PROTOBUF_VERSION >= 4022000
#include <utf8_validity.h>
#endif

namespace mayfly::detail {

// Protobuf's own check, so that its parsers accept every string that Mayfly passes on.
bool is_utf8(std::string_view text) {
#if GOOGLE_PROTOBUF_VERSION >= 4022000
  return utf8_range::IsStructurallyValid(text);
#else
  return google::protobuf::internal::IsStructurallyValidUTF8(text.data(), static_cast<int>(text.size()));
#endif
}

std::string repair_utf8(std::string_view text) {
  using nlohmann::json;
  return json::parse(json(text).dump(-1, ' ', /*ensure_ascii=*/false, json::error_handler_t::replace))
      .get<std::string>();
}

}  // namespace mayfly::detail
