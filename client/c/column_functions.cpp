#include <cstring>

#include "client_table.h"
#include "numbers.h"

namespace mayfly::detail {
namespace {

/// One column of some adjacent values.
struct ColumnRange {
  ColumnRange(ApiClient& client, mayfly_value first, std::size_t count, const mayfly_field& field, std::int32_t kind,
              std::size_t stride)
      : values(client.memory().find(first, count)) {
    const DynamicField at(*client.memory().find(first).type, path_of(field));
    if (!at.offset) refuse(MAYFLY_ERROR_INVALID_ARGUMENT, at.describe() + " is not a column of a component");
    offset = *at.offset;
    own_kind = kind_of(at.field->type);
    converts = kind != own_kind;
    width = size_of(at.field->type);
    const bool can_convert = is_floating(at.field->type) && (kind == MAYFLY_FLOAT || kind == MAYFLY_DOUBLE);
    if (converts && !can_convert) refuse(MAYFLY_ERROR_INVALID_ARGUMENT, "that is not the kind of " + at.describe());
    if (stride < (!converts ? width : kind == MAYFLY_FLOAT ? sizeof(float) : sizeof(double)))
      refuse(MAYFLY_ERROR_INVALID_ARGUMENT, "the stride is less than the size of a number");
  }

  /// Calls `loop(own, callers)` with a number of each side's type.
  template <class Loop>
  void specialise(Loop loop) const {
    if (converts) return own_kind == MAYFLY_FLOAT ? loop(float{}, double{}) : loop(double{}, float{});
    if (width == 1) return loop(bool{}, std::uint8_t{});
    width == 4 ? loop(std::uint32_t{}, std::uint32_t{}) : loop(std::uint64_t{}, std::uint64_t{});
  }

  ValueRun values;
  std::size_t offset;
  std::size_t width;
  std::int32_t own_kind;
  bool converts;
};

}  // namespace

extern "C" {

mayfly_status mayfly_get_column(mayfly_client client, mayfly_value first, std::size_t count, mayfly_field field,
                                std::int32_t kind, void* numbers, std::size_t stride) {
  return act(client, [&](ApiClient& self) {
    if (count == 0) return;
    const ColumnRange column(self, first, count, field, kind, stride);
    column.specialise(
        [&column, stride, to = not_null(numbers, "the array of numbers")]<class Own, class Callers>(Own, Callers) {
          const auto copy = [stride, offset = column.offset, next = to](const void* value) mutable {
            write_as(next, static_cast<Callers>(read_as<Own>(at_offset(value, offset))));
            next = at_offset(next, stride);
          };
          std::ranges::for_each(column.values.slots, copy, &ValueSlot::data);
          std::ranges::for_each(column.values.updates, copy,
                                [](const mayfly_update& update) { return update.value.scalars; });
        });
  });
}

mayfly_status mayfly_set_column(mayfly_client client, mayfly_value first, std::size_t count, mayfly_field field,
                                std::int32_t kind, const void* numbers, std::size_t stride) {
  return act(client, [&](ApiClient& self) {
    if (count == 0) return;
    const ColumnRange column(self, first, count, field, kind, stride);
    self.check_writable(self.memory().find(first));
    for (const ValueSlot& slot : column.values.slots) self.check_writable(slot);
    column.specialise(
        [&, from = not_null(numbers, "the array of numbers")]<class Own, class Callers>(Own, Callers) mutable {
          for (const ValueSlot& slot : column.values.slots) {
            write_as(at_offset(self.open_for_writing(slot).data(), column.offset),
                     static_cast<Own>(read_as<Callers>(from)));
            from = at_offset(from, stride);
          }
        });
  });
}

mayfly_status mayfly_set_scalars(mayfly_client client, mayfly_value value, const void* scalars, std::size_t size) {
  return act(client, [&](ApiClient& self) {
    const DynamicValue view = self.open_for_writing(self.memory().find(value));
    const DynamicComponent* component = view.type().component;
    if (component == nullptr || size != component->scalars().size)
      refuse(MAYFLY_ERROR_INVALID_ARGUMENT, "that is not the size of the columns of " + view.type().message->name);
    if (size != 0) not_null(scalars, "the pointer to the scalars");
    // One at a time, so that padding stays 0 and a bool is 0 or 1.
    for (std::size_t index = 0; index < component->scalars().offsets.size(); ++index) {
      const std::size_t offset = component->scalars().offsets[index];
      const Storage storage = storage_of(component->type().columns[index].type);
      const void* from = at_offset(scalars, offset);
      store_scalar(storage, at_offset(view.data(), offset),
                   storage == Storage::Bool ? read_as<std::uint8_t>(from) : load_scalar(storage, from));
    }
  });
}
}

}  // namespace mayfly::detail
