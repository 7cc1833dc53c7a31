#pragma once

#include <memory>
#include <utility>

namespace mayfly {

/// An optional, heap-allocated value, for recursive messages. It is copied and compared by value, like std::optional.
template <class T>
class Box {
 public:
  Box() noexcept;
  Box(const T& value) : value_(std::make_unique<T>(value)) {}
  Box(T&& value) : value_(std::make_unique<T>(std::move(value))) {}
  Box(const Box& other) : value_(other ? std::make_unique<T>(*other) : nullptr) {}
  Box(Box&& other) noexcept;
  ~Box();

  /// `other` may be inside this box, as in `node.next = node.next->next`.
  Box& operator=(Box other) noexcept {
    value_.swap(other.value_);
    return *this;
  }

  [[nodiscard]] bool has_value() const { return value_ != nullptr; }
  explicit operator bool() const { return has_value(); }

  T& operator*() { return *value_; }
  const T& operator*() const { return *value_; }
  T* operator->() { return value_.get(); }
  const T* operator->() const { return value_.get(); }

  /// Replaces the content with a default value.
  T& emplace() {
    value_ = std::make_unique<T>();
    return *value_;
  }
  void reset() { value_.reset(); }

  bool operator==(const Box& other) const { return value_ && other ? *value_ == *other : !value_ && !other; }

 private:
  std::unique_ptr<T> value_;
};

// Defaulted outside the class so that they are not constexpr, which delays their instantiation until T is complete.
template <class T>
Box<T>::Box() noexcept = default;
template <class T>
Box<T>::Box(Box&& other) noexcept = default;
template <class T>
Box<T>::~Box() = default;

}  // namespace mayfly
