#include "mayfly/timeline/row_converter.h"

#include <tuple>

#include "replicator.h"

namespace mayfly::detail {
namespace {

ComponentType without_precision(ComponentType layout) {
  for (Column& column : layout.columns) column.precision = 0;
  for (Blob& blob : layout.blobs) blob.is_rounded = false;
  return layout;
}

}  // namespace

struct ExactBinding::Parts {
  Parts(std::shared_ptr<const SchemaModel> model, const ComponentType& type, const MessageTable& table)
      : model(std::move(model)), layout(without_precision(type)), binding(layout, table) {}

  /// Keeps alive the model that `layout` points into.
  std::shared_ptr<const SchemaModel> model;
  ComponentType layout;
  Binding binding;
  RowChange change;
};

ExactBinding::ExactBinding(World& world, const TypeKey& type, std::uint32_t component, const MessageTable& table) {
  const Replicator& replicator = WorldAccess::replicator(world);
  std::ignore = replicator.channels().of(type);
  const std::shared_ptr<const SchemaModel>& model = replicator.own_model(component);
  parts_ = std::make_shared<Parts>(model, *model->find_component(component), table);
}

const ComponentType& ExactBinding::layout() const { return parts_->layout; }

void ExactBinding::to_row(const void* value, Row& row) const {
  row.columns.resize(parts_->layout.columns.size());
  row.blobs.resize(parts_->layout.blobs.size());
  RowChange& change = parts_->change;
  // It fails only for a member that nests too deeply to be sent, which then keeps its old value.
  std::ignore = parts_->binding.compare(value, row.view(), change);
  for (const std::uint32_t column : change.columns) row.columns[column] = change.values.columns[column];
  for (const std::uint32_t blob : change.blobs) row.blobs[blob].swap(change.values.blobs[blob]);
}

void ExactBinding::from_row(RowView row, void* value) const { std::ignore = parts_->binding.load_all(row, value); }

}  // namespace mayfly::detail
