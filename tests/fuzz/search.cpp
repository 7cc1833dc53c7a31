// The inspector's searches.

#include "fuzz/fuzz.h"
#include "inspector/search_query.h"

namespace mayfly::fuzz {

std::vector<std::string> examples() {
  return {"Аврора Straße 29", R"("two  words" name="a b" mood!=calm)", "Health.current <= 2e1 x>-0.5",
          "status=failed latency>100ms serial==18446744073709551615"};
}

void try_input(std::string_view input) {
  using tool::SearchQuery;
  const Result<SearchQuery> query = SearchQuery::parse(input);
  require(query || !query.error().message.empty(), "a refusal says why");
  if (!query) return;
  require(query->terms().size() <= SearchQuery::max_terms, "a search has few terms");
  require((query->match_text(input, query->all()) & ~query->all()) == 0, "only its own terms match");
  for (std::size_t index = 0; index < query->terms().size(); ++index) {
    const SearchQuery::Term& term = query->terms()[index];
    const auto bit = static_cast<SearchQuery::Mask>(1U << index);
    require((query->terms_for("game." + term.field) & bit) != 0, "a term applies to its own field");
    if (!term.number) continue;
    using enum SearchQuery::Relation;
    const bool is_strict = term.relation == Unequal || term.relation == Less || term.relation == Greater;
    require((query->match_number(*term.number, bit) == 0) == is_strict, "a number equals itself");
    require(query->match_number(*term.number, 0, /*is_float=*/true) == 0, "only the given terms match");
  }
}

}  // namespace mayfly::fuzz
