#pragma once

#include <cstddef>
#include <cstring>
#include <string>
#include <utility>

#include "mayfly/ecs/type_info.h"

namespace mayfly::detail {

constexpr std::size_t round_up(std::size_t size, std::size_t alignment) {
  return (size + alignment - 1) / alignment * alignment;
}

/// A type that is made at run time, with an identity of its own.
class DynamicTypeInfo : public TypeInfo {
 public:
  DynamicTypeInfo(std::string name, const TypeInfo& layout) : TypeInfo(layout), name_(std::move(name)) { key = &key_; }
  DynamicTypeInfo(const DynamicTypeInfo&) = delete;
  DynamicTypeInfo& operator=(const DynamicTypeInfo&) = delete;
  ~DynamicTypeInfo() = default;

 private:
  std::string name_;
  TypeKey key_{name_};
};

/// Some values of one type, followed by plain bytes.
class WrapperTypeInfo final : public DynamicTypeInfo {
 public:
  WrapperTypeInfo(std::string name, const TypeInfo& inner, std::size_t count, std::size_t total_size)
      : DynamicTypeInfo(std::move(name),
                        {.size = round_up(total_size, wrapper_alignment), .alignment = wrapper_alignment}),
        inner_(inner),
        end_of_values_(count * inner.size) {
    if (inner.destroy == nullptr) return;
    destroy = [](const TypeInfo& type, void* value) {
      const auto& self = static_cast<const WrapperTypeInfo&>(type);
      for (std::size_t at = 0; at < self.end_of_values_; at += self.inner_.size)
        self.inner_.destroy(self.inner_, static_cast<std::byte*>(value) + at);
    };
    move_construct = [](const TypeInfo& type, void* to, void* from) {
      const auto& self = static_cast<const WrapperTypeInfo&>(type);
      std::memcpy(to, from, type.size);
      for (std::size_t at = 0; at < self.end_of_values_; at += self.inner_.size)
        self.inner_.move(static_cast<std::byte*>(to) + at, static_cast<std::byte*>(from) + at);
    };
  }

  /// No component needs more.
  static constexpr std::size_t wrapper_alignment = 8;

 private:
  const TypeInfo& inner_;
  std::size_t end_of_values_;
};

}  // namespace mayfly::detail
