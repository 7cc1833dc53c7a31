#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>

namespace mayfly::detail {

/// While it exists, == on its thread compares unknown fields too.
class ExactComparison {
 public:
  ExactComparison();
  ExactComparison(const ExactComparison&) = delete;
  ExactComparison& operator=(const ExactComparison&) = delete;
  ~ExactComparison();

  static bool is_active();
};

/// The fields of a message that only a newer version of the schema has, as Protobuf bytes. They are part of the struct
/// so that they follow an item wherever older game code copies or moves it.
class UnknownFields {
 public:
  constexpr UnknownFields() = default;
  constexpr UnknownFields(const UnknownFields& other)
      : bytes_(other.bytes_ != nullptr ? new std::string(*other.bytes_) : nullptr) {}
  constexpr UnknownFields(UnknownFields&& other) noexcept : bytes_(std::exchange(other.bytes_, nullptr)) {}
  constexpr ~UnknownFields() { delete bytes_; }

  constexpr UnknownFields& operator=(UnknownFields other) noexcept {
    std::swap(bytes_, other.bytes_);
    return *this;
  }

  [[nodiscard]] std::string_view bytes() const { return bytes_ != nullptr ? *bytes_ : std::string_view(); }
  void append(std::string_view field) { (bytes_ != nullptr ? *bytes_ : *(bytes_ = new std::string)) += field; }

  /// Game code compares only what it knows, so that a received item equals a literal with its values.
  constexpr bool operator==(const UnknownFields& other) const {
    return bytes_ == other.bytes_ || !ExactComparison::is_active() || bytes() == other.bytes();
  }

 private:
  /// A raw pointer, since std::unique_ptr would keep the struct from being constexpr.
  std::string* bytes_ = nullptr;
};

template <class T>
UnknownFields& unknown_fields_of(void* message) {
  return static_cast<T*>(message)->mayfly_unknown_fields;
}

}  // namespace mayfly::detail
