#include "stock_server.h"

namespace mayfly::stock {

Result<Schema> schema_from(const detail::SchemaFiles& files) {
  const auto model = detail::load_schema(files);
  if (!model) return model.error();
  return detail::SchemaAccess::make((*model)->descriptors(), {});
}

}  // namespace mayfly::stock
