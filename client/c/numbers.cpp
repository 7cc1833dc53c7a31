#include "numbers.h"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include "api_error.h"

namespace mayfly::detail {
namespace {

template <class Integer>
Integer exactly(Number number, const DynamicField& at, Integer most = std::numeric_limits<Integer>::max()) {
  return std::visit(
      [&]<class Given>(Given given) {
        bool fits = false;
        if constexpr (std::is_integral_v<Given>) {
          fits = std::in_range<Integer>(given);
        } else {
          fits = given >= static_cast<double>(std::numeric_limits<Integer>::min()) &&
                 given < std::ldexp(1.0, std::numeric_limits<Integer>::digits) && std::trunc(given) == given;
        }
        if (!fits || static_cast<Integer>(given) > most)
          refuse(MAYFLY_ERROR_INVALID_ARGUMENT,
                 fmt::format("{} does not fit the integer, for {}", given, at.describe()));
        return static_cast<Integer>(given);
      },
      number);
}

std::int32_t number_kind(const DynamicField& at) {
  if (at.is_list() || !is_scalar(at.field->type))
    refuse(MAYFLY_ERROR_INVALID_ARGUMENT, at.describe() + " is not one number");
  return kind_of(at.field->type);
}

}  // namespace

std::int32_t kind_of(ValueType type) {
  switch (type) {
    case ValueType::Bool:
      return MAYFLY_BOOL;
    case ValueType::UInt32:
    case ValueType::Fixed32:
      return MAYFLY_UINT32;
    case ValueType::UInt64:
    case ValueType::Fixed64:
      return MAYFLY_UINT64;
    case ValueType::Float:
      return MAYFLY_FLOAT;
    case ValueType::Double:
      return MAYFLY_DOUBLE;
    case ValueType::String:
      return MAYFLY_STRING;
    case ValueType::Bytes:
      return MAYFLY_BYTES;
    case ValueType::Message:
      return MAYFLY_MESSAGE;
    default:
      return storage_of(type) == Storage::Signed32 ? MAYFLY_INT32 : MAYFLY_INT64;
  }
}

Number read_number(const DynamicValue& value, const DynamicField& at) {
  const std::int32_t kind = number_kind(at);
  const std::int64_t scalar = value.scalar(at);
  if (kind == MAYFLY_FLOAT) return double{std::bit_cast<float>(static_cast<std::uint32_t>(scalar))};
  if (kind == MAYFLY_DOUBLE) return std::bit_cast<double>(scalar);
  return kind == MAYFLY_UINT64 ? Number(static_cast<std::uint64_t>(scalar)) : Number(scalar);
}

void write_number(const DynamicValue& value, const DynamicField& at, Number number) {
  switch (number_kind(at)) {
    case MAYFLY_BOOL:
      return value.set_scalar(at, exactly<std::uint32_t>(number, at, 1));
    case MAYFLY_INT32:
      return value.set_scalar(at, exactly<std::int32_t>(number, at));
    case MAYFLY_UINT32:
      return value.set_scalar(at, exactly<std::uint32_t>(number, at));
    case MAYFLY_INT64:
      return value.set_scalar(at, as_int64(number, at));
    case MAYFLY_UINT64:
      return value.set_scalar(at, static_cast<std::int64_t>(as_uint64(number, at)));
    case MAYFLY_FLOAT:
      return value.set_scalar(at, std::bit_cast<std::uint32_t>(static_cast<float>(as_double(number))));
    default:
      return value.set_scalar(at, std::bit_cast<std::int64_t>(as_double(number)));
  }
}

double as_double(Number number) {
  return std::visit([](auto given) { return static_cast<double>(given); }, number);
}

std::int64_t as_int64(Number number, const DynamicField& at) { return exactly<std::int64_t>(number, at); }

std::uint64_t as_uint64(Number number, const DynamicField& at) { return exactly<std::uint64_t>(number, at); }

}  // namespace mayfly::detail
