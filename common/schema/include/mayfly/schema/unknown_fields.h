#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>

namespace mayfly::detail {

/// While an instance exists, operator== on the same thread also compares unknown fields.
class ExactComparison {
 public:
  ExactComparison();
  ExactComparison(const ExactComparison&) = delete;
  ExactComparison& operator=(const ExactComparison&) = delete;
  ~ExactComparison();

  static bool is_active();
};

/// A message's fields from a newer version of the schema, as Protobuf bytes. They are stored in the struct so that they
/// survive when older game code copies or moves it.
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

  /// Normally ignores unknown fields, so that a received item equals a literal with the same known values.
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
