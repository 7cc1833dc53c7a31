#include "api.h"

#include <algorithm>

#include "base/parse_number.h"
#include "base/printable.h"
#include "json/json_document.h"

namespace mayfly::tool {
namespace {

constexpr std::uint64_t max_rows = 500;
constexpr std::uint64_t max_parts = 4096;

std::uint64_t whole_number(const std::string& name, const std::string& text) {
  const std::optional<std::uint64_t> number = detail::parse_number<std::uint64_t>(text);
  if (!number) refuse_request(name + " must be a whole number, and is '" + detail::printable(text) + "'");
  return *number;
}

}  // namespace

void refuse_request(const std::string& cause) { throw detail::CaptureError(ErrorCode::InvalidArgument, cause); }

std::vector<std::string> Query::all(const std::string& name) const {
  std::vector<std::string> values;
  for (auto [next, end] = parameters_.equal_range(name); next != end; ++next) values.push_back(next->second);
  return values;
}

std::string Query::text(const std::string& name) const {
  const auto found = parameters_.find(name);
  return found != parameters_.end() ? found->second : "";
}

std::uint64_t Query::number(const std::string& name, std::uint64_t otherwise) const {
  return text(name).empty() ? otherwise : whole_number(name, text(name));
}

std::set<std::uint64_t> Query::numbers(const std::string& name) const {
  std::set<std::uint64_t> numbers;
  for (const std::string& text : all(name)) numbers.insert(whole_number(name, text));
  return numbers;
}

std::uint64_t Query::tick() const { return std::clamp(number("tick", ticks_.last), ticks_.first, ticks_.last); }

detail::TickRange Query::range() const {
  const std::uint64_t first = number("from", ticks_.first);
  return {first, std::max(first, number("to", ticks_.last))};
}

std::uint64_t Query::parts() const { return std::clamp<std::uint64_t>(number("parts", max_parts), 1, max_parts); }

Window Query::window() const { return {number("first"), std::min(number("count", max_rows), max_rows)}; }

std::vector<std::string> Query::path() const {
  std::vector<std::string> steps;
  try {
    const detail::Json list = detail::parse_json(text("path")).root;
    for (const detail::Json& step : detail::expect_list(list)) steps.push_back(detail::expect_string(step));
  } catch (const detail::JsonError& error) {
    refuse_request("path: " + error.explain());
  }
  return steps;
}

SearchQuery Query::search() const {
  Result<SearchQuery> search = SearchQuery::parse(text("search"));
  if (!search) refuse_request(search.error().message);
  return std::move(*search);
}

}  // namespace mayfly::tool
