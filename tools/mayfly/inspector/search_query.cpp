#include "search_query.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cfloat>
#include <cstdlib>
#include <memory>
#include <utility>

namespace mayfly::tool {
namespace {

using Relation = SearchQuery::Relation;

constexpr std::string_view spaces = " \t\r\n";
constexpr std::string_view spaces_and_signs = " \t\r\n=!<>";
/// A sign comes before any that it starts with.
constexpr auto signs = std::to_array<std::pair<std::string_view, Relation>>({{"!=", Relation::Unequal},
                                                                             {"<=", Relation::AtMost},
                                                                             {">=", Relation::AtLeast},
                                                                             {"==", Relation::Equal},
                                                                             {"=", Relation::Equal},
                                                                             {"<", Relation::Less},
                                                                             {">", Relation::Greater}});

std::string_view without_leading_spaces(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(spaces), text.size()));
}

/// Takes a word, or a phrase in quotes.
Result<std::string> take_text(std::string_view& rest) {
  const bool is_quoted = rest.starts_with('"');
  const std::size_t end = is_quoted ? rest.find('"', 1) : std::min(rest.find_first_of(spaces), rest.size());
  if (end == std::string_view::npos) return Error{ErrorCode::InvalidArgument, "a quotation mark is not closed"};
  const std::string_view text = is_quoted ? rest.substr(1, end - 1) : rest.substr(0, end);
  rest.remove_prefix(is_quoted ? end + 1 : end);
  return fold_case(text);
}

/// Takes a field and a sign, if the term starts with them. Returns the sign.
std::string_view take_comparison(std::string_view& rest, SearchQuery::Term& term) {
  const std::string_view field = rest.substr(0, rest.find_first_of(spaces_and_signs));
  if (field.empty() || field.starts_with('"')) return {};
  const std::string_view after = without_leading_spaces(rest.substr(field.size()));
  for (const auto& [sign, relation] : signs) {
    if (!after.starts_with(sign)) continue;
    term = {fold_case(field), relation, {}};
    rest = without_leading_spaces(after.substr(sign.size()));
    return sign;
  }
  return {};
}

Result<SearchQuery::Term> take_term(std::string_view& rest) {
  SearchQuery::Term term;
  const std::string start = std::string(take_comparison(rest, term)).insert(0, term.field);
  if (rest.empty()) return Error{ErrorCode::InvalidArgument, start + " needs a value"};
  Result<std::string> text = take_text(rest);
  if (!text) return text.error();
  term.text = std::move(*text);
  const bool has_unit = term.field == "latency" && term.text.ends_with("ms");
  term.number = ExactNumber::parse(std::string_view(term.text).substr(0, term.text.size() - (has_unit ? 2 : 0)));
  if (term.relation > Relation::Unequal && !term.number)
    return Error{ErrorCode::InvalidArgument, start + " needs a number; put text with such a sign in quotation marks"};
  return term;
}

bool ends_in_steps(std::string_view path, std::string_view steps) {
  return path.ends_with(steps) && (path.size() == steps.size() || path[path.size() - steps.size() - 1] == '.');
}

bool holds(Relation relation, std::partial_ordering order) {
  switch (relation) {
    case Relation::Unequal:
      return !std::is_eq(order);
    case Relation::Less:
      return std::is_lt(order);
    case Relation::AtMost:
      return std::is_lteq(order);
    case Relation::Greater:
      return std::is_gt(order);
    case Relation::AtLeast:
      return std::is_gteq(order);
    default:
      return std::is_eq(order);
  }
}

}  // namespace

std::string fold_case(std::string_view text) {
  constexpr auto options = UTF8PROC_CASEFOLD | UTF8PROC_COMPAT | UTF8PROC_COMPOSE | UTF8PROC_STABLE;
  utf8proc_uint8_t* folded = nullptr;
  const utf8proc_ssize_t size = utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text),
                                             &folded, static_cast<utf8proc_option_t>(options));
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(folded, std::free);
  return size > 0 ? std::string(folded, folded + size) : std::string();
}

Result<SearchQuery> SearchQuery::parse(std::string_view text) {
  if (!text.empty() && fold_case(text).empty()) return Error{ErrorCode::InvalidArgument, "a search must be UTF-8"};
  SearchQuery query;
  for (std::string_view rest = without_leading_spaces(text); !rest.empty(); rest = without_leading_spaces(rest)) {
    if (query.terms_.size() == max_terms)
      return Error{ErrorCode::InvalidArgument, "a search has at most " + std::to_string(max_terms) + " terms"};
    Result<Term> term = take_term(rest);
    if (!term) return term.error();
    query.terms_.push_back(std::move(*term));
  }
  return query;
}

template <class Holds>
SearchQuery::Mask SearchQuery::select(Mask terms, Holds holds) const {
  unsigned selected = 0;
  for (std::size_t index = 0; index < terms_.size(); ++index) {
    if ((terms >> index & 1U) != 0 && holds(terms_[index])) selected |= 1U << index;
  }
  return static_cast<Mask>(selected);
}

SearchQuery::Mask SearchQuery::terms_for(std::string_view path) const {
  // An EntityId has its number in a field called "value", which a comparison may leave out.
  constexpr std::string_view wrapped = ".value";
  const std::string_view unwrapped = path.substr(0, path.size() - (path.ends_with(wrapped) ? wrapped.size() : 0));
  return select(all(), [&](const Term& term) {
    return term.field.empty() || ends_in_steps(path, term.field) || ends_in_steps(unwrapped, term.field);
  });
}

SearchQuery::Mask SearchQuery::numeric_terms() const {
  return select(all(), [](const Term& term) { return term.number.has_value(); });
}

SearchQuery::Mask SearchQuery::match_text(std::string_view text, Mask terms) const {
  if (terms == 0) return 0;
  const std::string folded = fold_case(text);
  return select(terms, [&folded](const Term& term) {
    if (term.relation == Relation::Contains) return folded.find(term.text) != std::string::npos;
    return term.relation <= Relation::Unequal && (folded == term.text) == (term.relation == Relation::Equal);
  });
}

SearchQuery::Mask SearchQuery::match_number(ExactNumber number, Mask terms, bool is_float) const {
  return select(terms, [&](const Term& term) {
    if (!term.number) return false;
    const bool is_narrowed = is_float && std::abs(term.number->rounded) <= FLT_MAX;
    return holds(term.relation,
                 number <=> (is_narrowed ? ExactNumber{static_cast<float>(term.number->rounded)} : *term.number));
  });
}

SearchQuery::Mask SearchQuery::match_id(std::uint64_t entity) const {
  return entity != 0 ? match_number(ExactNumber::of(entity), terms_for("")) : Mask{0};
}

}  // namespace mayfly::tool
