#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <mayfly/schema/row.h>
#include "schema/model.h"

namespace mayfly::detail {

/// The changes that one or more whole ticks made to stored entities, as an ordered list of steps. Values are kept as
/// rows, so the tick thread only copies them and does not encode them.
struct Batch {
  enum class Action : std::uint8_t {
    /// These three insert or update the entity's record. Their row is its Persistent component, or else its Parent.
    KeepLoaded,
    KeepUnloaded,
    KeepWithParent,
    EraseEntity,
    PutValue,
    EraseValue,
  };

  struct Step {
    Action action;
    /// For the first three: the entity is not in the store yet.
    bool is_new;
    std::uint32_t table;
    std::uint64_t entity;
    /// Where the step's row, if any, starts in `columns` and `blobs`.
    std::size_t first_column;
    std::size_t first_blob;
  };

  void add(Action action, std::uint64_t entity, std::uint32_t table = 0, RowView row = {}) {
    steps.push_back({action, false, table, entity, columns.size(), blobs.size()});
    for (const std::int64_t column : row.columns) columns.push_back(column);
    blobs.insert(blobs.end(), row.blobs.begin(), row.blobs.end());
  }

  [[nodiscard]] RowView row_of(const Step& step, const ComponentType& type) const {
    return {{columns.data() + step.first_column, type.columns.size()},
            {blobs.data() + step.first_blob, type.blobs.size()}};
  }

  /// The unknown fields that the step's row cannot hold.
  [[nodiscard]] std::string unknown_fields_of(const Step& step) const {
    const auto found = unknown_fields.find(static_cast<std::size_t>(&step - steps.data()));
    return found != unknown_fields.end() ? found->second : "";
  }
  void set_unknown_fields(std::size_t step, std::string bytes) {
    bytes.empty() ? void(unknown_fields.erase(step)) : void(unknown_fields[step] = std::move(bytes));
  }

  /// An equivalent batch without the steps that later ones override.
  [[nodiscard]] Batch compacted(const SchemaModel& model) const;

  void clear() {
    steps.clear();
    columns.clear();
    blobs.clear();
    unknown_fields.clear();
  }

  std::vector<Step> steps;
  std::vector<std::int64_t> columns;
  std::vector<std::string> blobs;
  /// By step index.
  std::map<std::size_t, std::string> unknown_fields;
};

}  // namespace mayfly::detail
