#pragma once

#include "mayfly/zone.pb.h"
#include "protocol/replica.h"

namespace mayfly::detail {

inline void to_values(RowView row, zone::Values& values) {
  values.mutable_columns()->Add(row.columns.begin(), row.columns.end());
  for (const std::string& blob : row.blobs) values.add_blobs(blob);
}

inline Row from_values(const zone::Values& values) {
  return {{values.columns().begin(), values.columns().end()}, {values.blobs().begin(), values.blobs().end()}};
}

}  // namespace mayfly::detail
