#include "dynamic_component.h"

#include <bit>
#include <tuple>

#include "mayfly/interpolation/interpolated.h"
#include "schema/message_type.h"

namespace mayfly::detail {
namespace {

constexpr std::size_t word_count(std::size_t bits) { return bits / 64 + 1; }

/// Most values are a few words, for which a call of memcpy costs more than the copy. Both have room for whole words.
void copy_words(std::byte* to, const void* from, std::size_t size) {
  for (std::size_t at = 0; at < size; at += sizeof(std::uint64_t))
    write_as(to + at, read_as<std::uint64_t>(at_offset(from, at)));
}

const DynamicComponent& component_of(const ComponentGlue& glue) { return static_cast<const DynamicComponent&>(glue); }

}  // namespace

DynamicComponent::DynamicComponent(const ComponentType& type, const ComponentGlue* compiled)
    : ComponentGlue(compiled != nullptr ? *compiled : ComponentGlue{}), type_(type), scalars_(type) {
  if (compiled == nullptr) describe_struct();
  describe_latency();

  trailer_offset_ = round_up(value->size, sizeof(std::uint64_t));
  const std::size_t trailer_size = (1 + word_count(type.message->fields.size())) * sizeof(std::uint64_t);
  update = &update_.emplace("an update to " + type.name, *value, 1, trailer_offset_ + trailer_size);
  received_updates = &received_updates_.emplace("the updates to " + type.name, type_info<List<std::byte>>);
  describe = [](const ComponentGlue& glue, const UpdateBatch& batch, Entity* owners, void* updates) {
    component_of(glue).write_updates(batch, owners, updates);
  };
  changed_fields = nullptr;
  list_edits = nullptr;
}

void DynamicComponent::describe_struct() {
  value = &struct_.emplace(type_);
  table = &struct_->table();
  added = &added_.emplace("the addition of " + type_.name, type_info<EntityAdded>);
  removed = &removed_.emplace("the removal of " + type_.name, *value, 1, value->size);
  removed_->temporary = true;
  authority_changes = &authority_changes_.emplace("the authority changes of " + type_.name, type_info<List<Authority>>);
  construct = [](const ComponentGlue& glue, void* address, const void* from) {
    component_of(glue).struct_->construct(address, from);
  };
  equal = [](const ComponentGlue& glue, const void* left, const void* right) {
    return component_of(glue).struct_->equal(left, right);
  };
}

void DynamicComponent::describe_latency() {
  // The code that places children names these types.
  const auto is_compiled = [this]<class T>(const T* /*type*/) {
    if (value != &type_info<T>) return false;
    state_ = state_type<T>;
    interpolated_ = &type_info<Interpolated<T>>;
    return true;
  };
  if (is_compiled(static_cast<Position*>(nullptr)) || is_compiled(static_cast<Rotation*>(nullptr)) ||
      is_compiled(static_cast<Parent*>(nullptr)))
    return;
  state_ = {type_.id, value, &own_predicted_.emplace("the predicted " + type_.name, *value, 2, 2 * value->size + 1)};
  interpolated_ = &own_interpolated_.emplace("the interpolated " + type_.name, *value, 1, value->size);
}

void DynamicComponent::write_updates(const UpdateBatch& batch, Entity* owner, void* updates) const {
  const std::span<const FieldTable> fields = table().fields;
  const std::size_t value_size = scalars_.size;
  const std::size_t item_size = update->size;
  const bool has_blobs = value->destroy != nullptr;
  // Most often the same fields have changed in every row, and the bits are worked out once.
  const bool is_uniform = fields.size() < 64 && std::ranges::all_of(
                                                    fields,
                                                    [&batch](const FieldTable& field) {
                                                      const std::uint64_t rows =
                                                          batch.changed[field.member] & batch.listed;
                                                      return rows == 0 || rows == batch.listed;
                                                    });
  const std::uint64_t* first_bits = nullptr;
  auto* item = static_cast<std::byte*>(updates);
  for (std::uint64_t rest = batch.listed; rest != 0; rest &= rest - 1, ++owner, item += item_size) {
    const int row = std::countr_zero(rest);
    *owner = batch.entities[row];
    has_blobs ? copy_changed_blobs(batch, row, item) : copy_words(item, batch.values[row], value_size);
    auto* const trailer = reinterpret_cast<std::uint64_t*>(item + trailer_offset_);
    trailer[0] = batch.tick;
    if (first_bits != nullptr) {
      trailer[1] = *first_bits;
      continue;
    }
    std::fill_n(trailer + 1, word_count(fields.size()), 0);
    for (std::size_t index = 0; index < fields.size(); ++index)
      trailer[1 + index / 64] |= (batch.changed[fields[index].member] >> row & 1U) << index % 64;
    if (is_uniform) first_bits = trailer + 1;
  }
}

void DynamicComponent::copy_changed_blobs(const UpdateBatch& batch, int row, void* item) const {
  construct(*this, item, nullptr);
  std::memcpy(item, batch.values[row], scalars_.size);
  std::string bytes;
  for (const FieldTable& field : table().fields) {
    const bool is_column = field.shape == Shape::Plain && is_scalar(field.type);
    if (is_column || (batch.changed[field.member] >> row & 1U) == 0) continue;
    // Neither can fail, since the value has just been decoded.
    std::ignore = encode_fields({&field, 1}, batch.values[row], 0, bytes);
  }
  std::ignore = decode_fields(table().fields, bytes, 0, item, Unknown::Keep);
}

}  // namespace mayfly::detail
