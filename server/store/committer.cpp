#include "committer.h"

#include <chrono>

#include "base/printable.h"
#include "schema/row_codec.h"
#include "store_error.h"
#include "unknown_fields.h"

namespace mayfly::detail {

auto Committer::commit(Batch& batch, const StoreFile::Summary& summary, const std::vector<std::string>& keys)
    -> Outcome {
  const auto started = std::chrono::steady_clock::now();
  Outcome outcome;
  try {
    file_.transact([&] {
      for (const Batch::Step& step : batch.steps) take(batch, step);
      file_.set_summary(summary);
      for (const std::string& key : keys) outcome.found.push_back(file_.find_key(key));
    });
    batch.clear();
  } catch (const StoreError& failure) {
    outcome.committed = failure.error();
  } catch (...) {
    outcome.committed =
        Error{ErrorCode::FileFailed, "cannot use the store " + file_.name() + ": " + describe_exception()};
  }
  outcome.time = std::chrono::steady_clock::now() - started;
  return outcome;
}

std::string Committer::merged(std::uint64_t entity, const ComponentType& type, RowView row,
                              const std::string& unknown_fields) {
  const bool has_unknown = kept_.with_unknown_fields.contains(type.id);
  const bool has_finer = kept_.with_finer_values.contains(type.id);
  if (!has_unknown && !has_finer) return encode_row(type, row) + unknown_fields;
  const std::string stored = file_.value_of(entity, type.id);
  std::string fresh = (has_finer ? finer_values_.keep(type, stored, row) : encode_row(type, row)) + unknown_fields;
  if (!has_unknown) return fresh;
  return keep_unknown_fields(*type.message, stored, fresh, carrying_.at(type.id));
}

void Committer::take(const Batch& batch, const Batch::Step& step) {
  const ComponentType& type = model_.components()[step.table];
  const auto put_entity = [&](Residence residence) {
    const std::string marker = type.id == component_id<Persistent> ? encode_row(type, batch.row_of(step, type)) : "";
    file_.put_entity(step.entity, mayfly::decode<Persistent>(marker).value().key, residence);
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
      file_.erase_entity(step.entity);
      break;
    case Batch::Action::PutValue:
      file_.put_value(step.entity, type.id,
                      merged(step.entity, type, batch.row_of(step, type), batch.unknown_fields_of(step)));
      break;
    case Batch::Action::EraseValue:
      file_.erase_value(step.entity, type.id);
      break;
  }
}

}  // namespace mayfly::detail
