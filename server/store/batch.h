#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <mayfly/schema/row.h>
#include "schema/model.h"

namespace mayfly::detail {

/// What some whole ticks have done to the stored entities, as steps to take in order. Values are kept as rows, so the
/// tick's thread only copies them.
struct Batch {
  enum class Action : std::uint8_t {
    /// These two list an entity. Their row is its Persistent.
    KeepLoaded,
    KeepUnloaded,
    EraseEntity,
    PutValue,
    EraseValue,
  };

  struct Step {
    Action action;
    /// Of a step that lists an entity: the store does not have it yet.
    bool is_new;
    std::uint32_t table;
    std::uint64_t entity;
    /// Where its row starts, if it has one.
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

  /// Those that a step's row has no place for.
  [[nodiscard]] std::string unknown_fields_of(const Step& step) const {
    const auto found = unknown_fields.find(static_cast<std::size_t>(&step - steps.data()));
    return found != unknown_fields.end() ? found->second : "";
  }
  void set_unknown_fields(std::size_t step, std::string bytes) {
    bytes.empty() ? void(unknown_fields.erase(step)) : void(unknown_fields[step] = std::move(bytes));
  }

  /// Fewer steps that do the same.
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
  /// By step.
  std::map<std::size_t, std::string> unknown_fields;
};

}  // namespace mayfly::detail
