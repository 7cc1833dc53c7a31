#include "layout.h"

#include <map>

#include "schema_error.h"
#include "wire.h"

namespace mayfly::detail {
namespace {

/// Flattening can be exponential: twenty messages that each hold the next one twice give a million fields.
constexpr std::size_t max_flattened_fields = std::size_t{1} << 17U;

}  // namespace

void Layout::flatten(const google::protobuf::Descriptor& descriptor, ComponentType& component) {
  descriptor_ = &descriptor;
  component_ = &component;
  add_fields(*component.message, 0);
}

void Layout::add_fields(const MessageType& message, double precision) {
  if (path_.size() > max_nesting) {
    refuse(*descriptor_, "nests more than " + std::to_string(max_nesting) + " messages deep");
  }
  field_count_ += message.fields.size();
  if (field_count_ > max_flattened_fields) {
    refuse(*descriptor_, "takes the schema past " + std::to_string(max_flattened_fields) + " flattened fields");
  }

  std::vector<Blob>& blobs = component_->blobs;
  std::map<int, std::size_t> blob_of_oneof;
  for (const FieldType& field : message.fields) {
    if (field.shape == Shape::Plain && (field.flattens() || is_scalar(field.type))) {
      const double innermost = field.precision != 0 ? field.precision : precision;
      path_.push_back(field.number);
      if (field.flattens()) {
        add_fields(*field.message, innermost);
      } else {
        const bool floating = is_floating(field.type);
        component_->columns.push_back(
            {path_, field.type, floating ? innermost : 0, floating && message.name == "mayfly.Angle"});
      }
      path_.pop_back();
      continue;
    }
    const std::size_t index =
        field.shape == Shape::Oneof ? blob_of_oneof.emplace(field.oneof, blobs.size()).first->second : blobs.size();
    if (index == blobs.size()) blobs.push_back({path_, &message, {}, field.shape == Shape::Map});
    blobs[index].numbers.push_back(field.number);
    blobs[index].is_rounded = blobs[index].is_rounded || field.rounds_inside;
  }
}

}  // namespace mayfly::detail
