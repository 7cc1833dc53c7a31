#include "batch_writer.h"

#include "schema/row_codec.h"

namespace mayfly::detail {

std::uint64_t BatchWriter::stored_id_of(std::uint64_t entity) const {
  const auto local = local_entities_.find(entity);
  return local != local_entities_.end() ? local->second.stored_id : entity;
}

void BatchWriter::write(StoreTables& tables, const Batch& batch) {
  for (const Batch::Step& step : batch.steps) take(tables, batch, step);
}

std::string BatchWriter::merged(StoreTables& tables, std::uint64_t entity, const ComponentType& type, RowView row,
                                const std::string& unknown_fields) {
  const bool has_unknown = kept_.with_unknown_fields.contains(type.id);
  const bool has_finer = kept_.with_finer_values.contains(type.id);
  if (!has_unknown && !has_finer) return encode_row(type, row) + unknown_fields;
  const std::string stored = tables.value_of(entity, type.id);
  std::string fresh = (has_finer ? finer_values_.keep(type, stored, row) : encode_row(type, row)) + unknown_fields;
  if (!has_unknown) return fresh;
  return keep_unknown_fields(*type.message, stored, fresh, carrying_.at(type.id));
}

void BatchWriter::take(StoreTables& tables, const Batch& batch, const Batch::Step& step) {
  const ComponentType& type = model_.components()[step.table];
  const std::uint64_t id = stored_id_of(step.entity);
  const auto put_entity = [&](Residence residence) {
    const std::string marker = type.id == component_id<Persistent> ? encode_row(type, batch.row_of(step, type)) : "";
    placement_.local_id = is_local(step.entity) ? step.entity : 0;
    placement_.local_name = is_local(step.entity) ? local_entities_.at(step.entity).name : 0;
    tables.put_entity(id, mayfly::decode<Persistent>(marker).value().key, residence, placement_);
  };
  switch (step.action) {
    case Batch::Action::KeepLoaded:
      put_entity(Residence::Loaded);
      break;
    case Batch::Action::KeepUnloaded:
      put_entity(Residence::Unloaded);
      break;
    case Batch::Action::KeepWithParent:
      put_entity(Residence::UnloadedWithParent);
      break;
    case Batch::Action::EraseEntity:
      tables.erase_entity(id);
      break;
    case Batch::Action::PutValue:
      tables.put_value(id, type.id, merged(tables, id, type, batch.row_of(step, type), batch.unknown_fields_of(step)));
      break;
    case Batch::Action::EraseValue:
      tables.erase_value(id, type.id);
      break;
  }
}

}  // namespace mayfly::detail
