#include "store/committer.h"

#include <chrono>

#include "core/printable.h"
#include "schema/row_codec.h"
#include "store/store_error.h"
#include "store/unknown_fields.h"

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

void Committer::take(const Batch& batch, const Batch::Step& step) {
  const ComponentType& type = model_.components()[step.table];
  const auto encoded = [&] { return encode_row(type, batch.row_of(step, type)); };
  switch (step.action) {
    case Batch::Action::KeepLoaded:
    case Batch::Action::KeepUnloaded:
      file_.put_entity(step.entity, mayfly::decode<Persistent>(encoded()).value().key,
                       step.action == Batch::Action::KeepLoaded);
      break;
    case Batch::Action::EraseEntity:
      file_.erase_entity(step.entity);
      break;
    case Batch::Action::PutValue:
      file_.put_value(step.entity, type.id,
                      with_unknown_fields_.contains(type.id)
                          ? keep_unknown_fields(*type.message, file_.value_of(step.entity, type.id), encoded())
                          : encoded());
      break;
    case Batch::Action::EraseValue:
      file_.erase_value(step.entity, type.id);
      break;
  }
}

}  // namespace mayfly::detail
