#pragma once

#include <cstdint>
#include <variant>

#include "dynamic/dynamic_value.h"

// Converts between a field's scalar and a caller's number. An integer never takes a number that it cannot hold exactly.
namespace mayfly::detail {

using Number = std::variant<std::int64_t, std::uint64_t, double>;

/// One of MAYFLY_BOOL to MAYFLY_MESSAGE.
std::int32_t kind_of(ValueType type);

Number read_number(const DynamicValue& value, const DynamicField& at);
void write_number(const DynamicValue& value, const DynamicField& at, Number number);

double as_double(Number number);
// `at` is for the error.
std::int64_t as_int64(Number number, const DynamicField& at);
std::uint64_t as_uint64(Number number, const DynamicField& at);

}  // namespace mayfly::detail
