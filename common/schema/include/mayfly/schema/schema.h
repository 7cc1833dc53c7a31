#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

namespace mayfly {
namespace detail {

class Channel;
class ReactiveQueues;
class SchemaModel;

enum class TypeKind : std::uint8_t { Component, Event, Command };

/// Maps an id in the descriptors to its generated C++ type.
struct TypeGlue {
  TypeKind kind{};
  std::uint32_t component_id{};
  /// The id of the event or command; 0 for a component.
  std::uint32_t id{};
  std::unique_ptr<Channel> (*open)(ReactiveQueues&){};
};

struct SchemaAccess;

}  // namespace detail

/// A game's components, events and commands. Generated code provides it as `<package>::schema()`. Copies are cheap.
class Schema {
  friend detail::SchemaAccess;

  Schema(std::string_view descriptors, std::vector<detail::TypeGlue> glue);

  std::shared_ptr<const detail::SchemaModel> model_;
  std::shared_ptr<const std::vector<detail::TypeGlue>> glue_;
};

namespace detail {

struct SchemaAccess {
  /// For generated code. `descriptors` is a serialised FileDescriptorSet, as SchemaModel::parse takes it.
  static Schema make(std::string_view descriptors, std::vector<TypeGlue> glue) {
    return {descriptors, std::move(glue)};
  }
  static const std::shared_ptr<const SchemaModel>& model(const Schema& schema) { return schema.model_; }
  /// The model may differ from the schema's own only in its precisions.
  static Schema with_model(Schema schema, std::shared_ptr<const SchemaModel> model) {
    schema.model_ = std::move(model);
    return schema;
  }
  static const std::vector<TypeGlue>& glue(const Schema& schema) { return *schema.glue_; }
};

}  // namespace detail
}  // namespace mayfly
