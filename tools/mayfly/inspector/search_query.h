#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "exact_number.h"
#include "mayfly/core/result.h"

namespace mayfly::tool {

/// The form in which texts are compared: without case, and with equivalent characters made the same. Empty unless
/// `text` is UTF-8.
std::string fold_case(std::string_view text);

/// What the user has typed in the search box: words, "phrases" and comparisons such as `current<20`.
class SearchQuery {
 public:
  /// A bit for each term.
  using Mask = std::uint8_t;
  static constexpr std::size_t max_terms = 8;

  enum class Relation : std::uint8_t { Contains, Equal, Unequal, Less, AtMost, Greater, AtLeast };

  /// Its texts are folded.
  struct Term {
    /// Empty for a word or a phrase.
    std::string field;
    Relation relation = Relation::Contains;
    std::string text;
    std::optional<ExactNumber> number{};
  };

  static Result<SearchQuery> parse(std::string_view text);

  [[nodiscard]] bool empty() const { return terms_.empty(); }
  [[nodiscard]] const std::vector<Term>& terms() const { return terms_; }
  [[nodiscard]] Mask all() const { return static_cast<Mask>((1U << terms_.size()) - 1); }

  /// The words and phrases, and the comparisons that name this field. `path` is folded, and has dots between its steps.
  [[nodiscard]] Mask terms_for(std::string_view path) const;
  /// The terms that a number can match.
  [[nodiscard]] Mask numeric_terms() const;

  // These return the terms that hold, out of those in `terms`.

  /// Only words and phrases match a text that is no field's value.
  [[nodiscard]] Mask match_text(std::string_view text) const { return match_text(text, terms_for("")); }
  [[nodiscard]] Mask match_text(std::string_view text, Mask terms) const;
  /// A 32-bit float is compared with the float nearest to the term's number, as that is what the page shows for it.
  [[nodiscard]] Mask match_number(ExactNumber number, Mask terms, bool is_float = false) const;
  [[nodiscard]] Mask match_id(std::uint64_t entity) const;

 private:
  template <class Holds>
  [[nodiscard]] Mask select(Mask terms, Holds holds) const;

  std::vector<Term> terms_;
};

}  // namespace mayfly::tool
