#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string_view>

#include <google/protobuf/io/coded_stream.h>

#include "mayfly/core/bulk_vector.h"
#include "mayfly/core/compiler.h"

namespace mayfly::detail {

/// Appends varints, bytes and Protobuf fields to a buffer that keeps its capacity.
class ByteWriter {
 public:
  [[nodiscard]] std::string_view view() const { return {bytes_.data(), size_}; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  void truncate(std::size_t size) { size_ = size; }
  void clear() { size_ = 0; }

  static std::size_t size_of(std::uint64_t number) { return Stream::VarintSize64(number); }
  /// The size that field() adds for a payload of this size.
  static std::size_t field_size(std::size_t size) { return size == 0 ? 0 : 1 + size_of(size) + size; }

  void varint(std::uint64_t number) {
    auto* const start = reinterpret_cast<std::uint8_t*>(room_for(10));
    size_ += static_cast<std::size_t>(Stream::WriteVarint64ToArray(number, start) - start);
  }

  void bytes(std::string_view bytes) {
    if (bytes.empty()) return;
    std::memcpy(room_for(bytes.size()), bytes.data(), bytes.size());
    size_ += bytes.size();
  }

  // Field numbers are below 16.

  void varint_field(int number, std::uint64_t value) {
    varint(static_cast<std::uint64_t>(number) << 3U);
    varint(value);
  }

  /// The caller then appends `size` bytes.
  void begin_field(int number, std::size_t size) {
    varint(static_cast<std::uint64_t>(number) << 3U | 2U);
    varint(size);
  }

  /// Leaves out an empty field.
  void field(int number, std::string_view payload) {
    if (payload.empty()) return;
    begin_field(number, payload.size());
    bytes(payload);
  }

 private:
  using Stream = google::protobuf::io::CodedOutputStream;

  char* room_for(std::size_t count) {
    if (bytes_.size() - size_ < count) [[unlikely]] {
      grow(count);
    }
    return bytes_.data() + size_;
  }

  MAYFLY_NOINLINE void grow(std::size_t count) {
    BulkVector<char> larger(std::max<std::size_t>(2 * (size_ + count), 256));
    std::ranges::copy(view(), larger.data());
    bytes_.swap(larger);
  }

  BulkVector<char> bytes_;
  std::size_t size_ = 0;
};

/// After a read past the end, or a malformed varint, ok() is false and every read gives 0 or no bytes.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes = {}) : rest_(bytes) {}

  [[nodiscard]] bool ok() const { return is_ok_; }
  [[nodiscard]] bool at_end() const { return rest_.empty(); }

  std::uint64_t varint() {
    if (rest_.empty() || (rest_.front() & 0x80) != 0) return long_varint();
    return static_cast<std::uint8_t>(bytes(1).front());
  }

  std::string_view bytes(std::uint64_t count) {
    if (count > rest_.size()) return fail();
    const std::string_view taken(rest_.begin(), rest_.begin() + count);
    rest_.remove_prefix(count);
    return taken;
  }

 private:
  std::uint64_t long_varint() {
    google::protobuf::io::CodedInputStream stream(reinterpret_cast<const std::uint8_t*>(rest_.data()),
                                                  static_cast<int>(std::min<std::size_t>(rest_.size(), 10)));
    std::uint64_t number = 0;
    if (!stream.ReadVarint64(&number)) return fail().size();
    rest_.remove_prefix(static_cast<std::size_t>(stream.CurrentPosition()));
    return number;
  }

  std::string_view fail() {
    is_ok_ = false;
    return rest_ = {};
  }

  std::string_view rest_;
  bool is_ok_ = true;
};

}  // namespace mayfly::detail
