#include "json_mapping.h"

#include <google/protobuf/util/json_util.h>
#include <google/protobuf/util/type_resolver_util.h>

#include "base/printable.h"

namespace mayfly::detail {
namespace {

namespace util = google::protobuf::util;

constexpr const char* url_prefix = "type.googleapis.com";

std::string url_of(const google::protobuf::Descriptor& type) {
  return std::string(url_prefix).append("/").append(type.full_name());
}

template <class Status>
Result<std::string> outcome_of(const Status& status, std::string output) {
  if (status.ok()) return output;
  return Error{ErrorCode::Malformed, printable(std::string(status.message()))};
}

}  // namespace

JsonMapping::JsonMapping(std::string_view descriptors)
    : set_(descriptors), resolver_(util::NewTypeResolverForDescriptorPool(url_prefix, &set_.pool())) {}

Result<std::string> JsonMapping::to_bytes(const Descriptor& type, const std::string& json) const {
  std::string bytes;
  const auto status = util::JsonToBinaryString(resolver_.get(), url_of(type), json, &bytes);
  return outcome_of(status, std::move(bytes));
}

Result<std::string> JsonMapping::to_json(const Descriptor& type, const std::string& bytes) const {
  util::JsonPrintOptions options;
  options.preserve_proto_field_names = true;
#if GOOGLE_PROTOBUF_VERSION >= 5026000
  options.always_print_fields_with_no_presence = true;
#else
  options.always_print_primitive_fields = true;
#endif
#if GOOGLE_PROTOBUF_VERSION < 4022000
  // Protobuf would log the type URL of an unresolved Any without escaping it, and a peer controls that text.
  const google::protobuf::LogSilencer silence;
#endif
  std::string json;
  const auto status = util::BinaryToJsonString(resolver_.get(), url_of(type), bytes, &json, options);
  return outcome_of(status, std::move(json));
}

}  // namespace mayfly::detail
