#include "mayfly/schema/schema.h"

#include <utility>

#include "mayfly/core/usage_error.h"
#include "model.h"

namespace mayfly {

Schema::Schema(std::string_view descriptors, std::vector<detail::TypeGlue> glue)
    : glue_(std::make_shared<const std::vector<detail::TypeGlue>>(std::move(glue))) {
  auto model = detail::SchemaModel::parse(descriptors);
  if (!model) detail::misuse({"a Schema needs descriptors from protoc-gen-mayfly: ", model.error().message});
  model_ = std::move(*model);
}

}  // namespace mayfly
