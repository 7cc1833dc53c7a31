#include "finer_values.h"

#include <algorithm>
#include <tuple>

#include "schema/row_codec.h"

namespace mayfly::detail {

bool FinerValues::differs_when_rounded(const ComponentType& type, std::string_view stored) {
  if (std::ranges::all_of(type.columns, [](const Column& column) { return column.precision == 0; })) return false;
  std::ignore = decode_row(type, stored, rounded_);
  const std::string rounded = encode_row(type, rounded_.view());
  return rounded != stored && keep(type, stored, Row(rounded_).view()) != rounded;
}

std::string FinerValues::keep(const ComponentType& type, std::string_view stored, RowView fresh) {
  const ComponentType& exact = exact_type(type);
  Row result;
  std::ignore = decode_row(exact, encode_row(type, fresh), result);
  std::ignore = decode_row(exact, stored, exact_);
  std::ignore = decode_row(type, stored, rounded_);
  for (std::size_t column = 0; column < type.columns.size(); ++column) {
    if (rounded_.columns[column] == fresh.columns[column]) result.columns[column] = exact_.columns[column];
  }
  return encode_row(exact, result.view());
}

const ComponentType& FinerValues::exact_type(const ComponentType& type) {
  const auto [entry, is_new] = exact_types_.try_emplace(type.id, type);
  if (is_new) {
    for (Column& column : entry->second.columns) column.precision = 0;
  }
  return entry->second;
}

}  // namespace mayfly::detail
