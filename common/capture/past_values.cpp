#include "past_values.h"

#include <algorithm>
#include <utility>

#include "records.h"

namespace mayfly::detail {

bool PastValues::copy_rows(const capture::ServerTick& tick, const Replica& replica) {
  return std::ranges::all_of(tick.clients(), [&](const capture::ClientTick& news) {
    return copy_rows(news, replica, /*are_substitutes=*/false);
  });
}

bool PastValues::load(const capture::Keyframe& keyframe, const Replica& replica) {
  for (const capture::PastValue& saved : keyframe.past_values()) {
    const ComponentType* type = replica.model().find_component(saved.component());
    if (type == nullptr || saved.columns_size() != std::ssize(type->columns) ||
        saved.blobs_size() != std::ssize(type->blobs))
      return false;
    Row row{{saved.columns().begin(), saved.columns().end()}, {saved.blobs().begin(), saved.blobs().end()}};
    add(saved.entity(), saved.component(),
        std::make_shared<const PastValue>(PastValue{saved.tick(), std::move(row), saved.is_substitute()}));
  }
  return std::ranges::all_of(keyframe.views(), [&](const capture::ClientTick& view) {
    return copy_rows(view, replica, /*are_substitutes=*/true);
  });
}

void PastValues::save(capture::Keyframe& keyframe) const {
  for (const auto& [key, value] : values_) {
    capture::PastValue& saved = *keyframe.add_past_values();
    saved.set_entity(key.first.first);
    saved.set_component(key.first.second);
    saved.set_tick(value->tick);
    saved.mutable_columns()->Assign(value->row.columns.begin(), value->row.columns.end());
    saved.mutable_blobs()->Assign(value->row.blobs.begin(), value->row.blobs.end());
    saved.set_is_substitute(value->is_substitute);
  }
}

void PastValues::add(std::uint64_t entity, std::uint32_t component, const std::shared_ptr<const PastValue>& value) {
  values_.try_emplace({{entity, component}, value->tick}, value);
}

const std::shared_ptr<const PastValue>& PastValues::at(std::uint64_t entity, std::uint32_t component,
                                                       std::uint64_t tick) const {
  return values_.at({{entity, component}, tick});
}

bool PastValues::copy_rows(const capture::ClientTick& news, const Replica& replica, bool are_substitutes) {
  return each_triple(news.outdated(), [&](std::uint64_t entity, std::uint32_t component, std::uint64_t tick) {
    std::shared_ptr<const PastValue>& kept = values_[{{entity, component}, tick}];
    if (kept) return true;
    const std::optional<RowRef> row = replica.find(entity, component);
    if (!row) return false;
    PastValue value{tick, {}, are_substitutes};
    value.row.assign(replica.view(*row));
    kept = std::make_shared<const PastValue>(std::move(value));
    return true;
  });
}

}  // namespace mayfly::detail
