#include "validators.h"

#include <spdlog/logger.h>

#include <utility>

#include "base/printable.h"

namespace mayfly::detail {

void Validators::set(const TypeKey& type, Validator validator) {
  const std::uint32_t id = own_world_.channels().of(type).component_id;
  const ComponentChannel& channel = *own_world_.channels().component(id);
  entries_[id] = {std::move(validator), channel.copy(nullptr), channel.copy(nullptr)};
}

bool Validators::accept(RowRef row, const RowChange& change, Entity connection, TimePoint now) {
  Projection& projection = own_world_.projection();
  Replica& replica = *projection.replica();
  const auto found = entries_.find(replica.type(row).id);
  if (found == entries_.end()) return true;
  const auto& [validator, before, after] = found->second;

  after_.assign(replica.view(row));
  for (const std::uint32_t column : change.columns) after_.columns[column] = change.values.columns[column];
  for (const std::uint32_t blob : change.blobs) after_.blobs[blob] = change.values.blobs[blob];
  const Binding& binding = projection.binding(row.table);
  if (!binding.load_all(replica.view(row), before.get()) || !binding.load_all(after_.view(), after.get())) return false;

  try {
    return validator(projection.entity_with(replica.info(row).entity), connection, before.get(), after.get());
  } catch (...) {
    // The client chooses the value, and must not be able to stop the server by making a validator throw.
    if (log_limiter_.take_line(now))
      logger_.error("the validator of {} threw: {}", replica.type(row).name, describe_exception());
    return false;
  }
}

}  // namespace mayfly::detail
