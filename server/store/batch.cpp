#include "batch.h"

#include <map>
#include <utility>

#include "base/flat_map.h"

namespace mayfly::detail {
namespace {

/// Finds the steps that no later step overrides. Steps are numbered from 1, and 0 means none.
class FinalSteps {
 public:
  void note(const Batch::Step& step, std::size_t number) {
    OfEntity& entity = entities_[step.entity];
    if (step.action == Batch::Action::EraseEntity) {
      entity.erased = number;
    } else if (step.action == Batch::Action::PutValue || step.action == Batch::Action::EraseValue) {
      OfValue& value = values_[{step.entity, step.table}];
      (step.action == Batch::Action::PutValue ? value.put : value.erased) = number;
    } else {
      entity.listed = number;
      entity.is_new = entity.is_new || (step.is_new && entity.erased == 0);
    }
  }

  [[nodiscard]] bool is_new(std::uint64_t entity) const { return entities_.at(entity).is_new; }

  [[nodiscard]] bool stands(const Batch::Step& step, std::size_t number) const {
    const OfEntity& entity = entities_.at(step.entity);
    if (number <= entity.erased) return number == entity.erased && !entity.is_new;
    if (step.action != Batch::Action::PutValue && step.action != Batch::Action::EraseValue)
      return number == entity.listed;
    // An erase before a put must be kept, because it also removes the old value's unknown fields.
    const OfValue& value = values_.at({step.entity, step.table});
    return number == value.erased || (number == value.put && value.put > value.erased);
  }

 private:
  struct OfEntity {
    bool is_new = false;
    std::size_t erased = 0;
    std::size_t listed = 0;
  };
  struct OfValue {
    std::size_t erased = 0;
    std::size_t put = 0;
  };

  FlatMap<std::uint64_t, OfEntity> entities_;
  std::map<std::pair<std::uint64_t, std::uint32_t>, OfValue> values_;
};

}  // namespace

Batch Batch::compacted(const SchemaModel& model) const {
  FinalSteps final_steps;
  for (std::size_t index = 0; index < steps.size(); ++index) final_steps.note(steps[index], index + 1);
  Batch kept;
  for (std::size_t index = 0; index < steps.size(); ++index) {
    const Step& step = steps[index];
    if (!final_steps.stands(step, index + 1)) continue;
    const bool has_row = step.action != Action::EraseEntity && step.action != Action::EraseValue;
    kept.add(step.action, step.entity, step.table, has_row ? row_of(step, model.components()[step.table]) : RowView{});
    kept.steps.back().is_new = final_steps.is_new(step.entity);
    kept.set_unknown_fields(kept.steps.size() - 1, unknown_fields_of(step));
  }
  return kept;
}

}  // namespace mayfly::detail
