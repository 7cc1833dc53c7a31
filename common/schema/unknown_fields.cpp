#include "mayfly/schema/unknown_fields.h"

namespace mayfly::detail {

namespace {

thread_local int exact_comparison_count = 0;

}  // namespace

ExactComparison::ExactComparison() { ++exact_comparison_count; }

ExactComparison::~ExactComparison() { --exact_comparison_count; }

bool ExactComparison::is_active() { return exact_comparison_count != 0; }

}  // namespace mayfly::detail
