#pragma once

#include <span>
#include <string>

#include "mayfly/standard.mayfly.h"

// Each of these describes the first invalid number, such as a negative radius, or returns an empty string.
namespace mayfly::detail {

std::string find_query_error(const Constraint& constraint);
std::string find_query_error(std::span<const InterestQuery> queries);
/// For the Interest of a template, if it has one.
std::string find_query_error(const EntityTemplate& entity);

}  // namespace mayfly::detail
