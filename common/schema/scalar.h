#pragma once

#include <cstdint>
#include <cstring>

#include "base/zigzag.h"
#include "mayfly/schema/value_type.h"

// Every scalar passes between struct, row and wire as a 64-bit integer. Signed types are sign-extended and unsigned
// types zero-extended. Floats are copied as bits, so that no floating-point register can alter them.
namespace mayfly::detail {

/// How a scalar is stored in a struct.
enum class Storage : std::uint8_t { Bool, Signed32, Unsigned32, Bits64 };

constexpr Storage storage_of(ValueType type) {
  switch (type) {
    case ValueType::Bool:
      return Storage::Bool;
    case ValueType::Enum:
    case ValueType::Int32:
    case ValueType::SInt32:
    case ValueType::SFixed32:
      return Storage::Signed32;
    case ValueType::UInt32:
    case ValueType::Fixed32:
    case ValueType::Float:
      return Storage::Unsigned32;
    default:
      return Storage::Bits64;
  }
}

template <class T>
T read_as(const void* address) {
  T value;
  std::memcpy(&value, address, sizeof value);
  return value;
}

template <class T>
void write_as(void* address, T value) {
  std::memcpy(address, &value, sizeof value);
}

inline std::int64_t load_scalar(Storage storage, const void* address) {
  switch (storage) {
    case Storage::Bool:
      return read_as<bool>(address) ? 1 : 0;
    case Storage::Signed32:
      return read_as<std::int32_t>(address);
    case Storage::Unsigned32:
      return read_as<std::uint32_t>(address);
    default:
      return read_as<std::int64_t>(address);
  }
}

inline void store_scalar(Storage storage, void* address, std::int64_t value) {
  if (storage == Storage::Bits64) {
    write_as(address, value);
  } else if (storage == Storage::Bool) {
    write_as(address, value != 0);
  } else {
    write_as(address, static_cast<std::uint32_t>(value));
  }
}

/// `value` as it would be after store_scalar() and load_scalar().
constexpr std::int64_t narrow(Storage storage, std::int64_t value) {
  switch (storage) {
    case Storage::Bool:
      return value != 0 ? 1 : 0;
    case Storage::Signed32:
      return static_cast<std::int32_t>(value);
    case Storage::Unsigned32:
      return static_cast<std::uint32_t>(value);
    default:
      return value;
  }
}

/// Maps a key to an unsigned value that sorts in the same order as the key's own type.
constexpr std::uint64_t key_rank(ValueType type, std::int64_t key) {
  const bool is_signed = storage_of(type) == Storage::Signed32 || type == ValueType::Int64 ||
                         type == ValueType::SInt64 || type == ValueType::SFixed64;
  return static_cast<std::uint64_t>(key) ^ (is_signed ? std::uint64_t{1} << 63U : 0);
}

constexpr bool is_zigzag(ValueType type) { return type == ValueType::SInt32 || type == ValueType::SInt64; }

constexpr std::uint64_t to_wire(ValueType type, std::int64_t value) {
  return is_zigzag(type) ? zigzag(value) : static_cast<std::uint64_t>(value);
}

constexpr std::int64_t from_wire(ValueType type, std::uint64_t wire) {
  if (type == ValueType::SInt32) wire = static_cast<std::uint32_t>(wire);
  return narrow(storage_of(type), is_zigzag(type) ? unzigzag(wire) : static_cast<std::int64_t>(wire));
}

}  // namespace mayfly::detail
