#include "value_matcher.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace mayfly::tool {
namespace {

class ValueWalk {
 public:
  ValueWalk(const SearchQuery& query, const std::set<std::string>& skipped) : query_(query), skipped_(skipped) {}

  /// `field` is null where the JSON does not follow the schema's fields, as in a google.protobuf.Struct.
  void visit(const detail::Json& value, const detail::FieldType* field, const std::string& path) {
    if (value.is_array()) {
      for (const detail::Json& item : value) visit(item, field, path);
    } else if (value.is_object()) {
      visit_members(value, field != nullptr ? field->message : nullptr, path);
    } else if (!skipped_.contains(path)) {
      visit_scalar(value, field, query_.terms_for(path));
    }
  }

  void visit_members(const detail::Json& object, const detail::MessageType* type, const std::string& path) {
    for (const auto& [key, member] : detail::members_of(object)) {
      const detail::FieldType* field = type != nullptr ? find_field(*type, key) : nullptr;
      const std::string inner = path + '.' + fold_case(key);
      if (field == nullptr || field->shape != detail::Shape::Map) {
        visit(member, field, inner);
        continue;
      }
      for (const auto& [map_key, entry] : detail::members_of(member)) {
        matched |= query_.match_text(map_key);
        visit(entry, field, inner + '.' + fold_case(map_key));
      }
    }
  }

  SearchQuery::Mask matched = 0;

 private:
  static const detail::FieldType* find_field(const detail::MessageType& type, const std::string& name) {
    const auto found = std::ranges::find(type.fields, name, &detail::FieldType::name);
    return found != type.fields.end() ? &*found : nullptr;
  }

  void visit_scalar(const detail::Json& value, const detail::FieldType* field, SearchQuery::Mask terms) {
    const std::string text = detail::scalar_text(value);
    // A 64-bit integer is printed in quotes.
    const bool may_be_number = !value.is_string() || (field != nullptr && detail::is_scalar(field->type));
    if (const std::optional<ExactNumber> number = may_be_number ? ExactNumber::parse(text) : std::nullopt) {
      matched |= query_.match_number(*number, terms);
      return;
    }
    // A word such as "a" would otherwise find every field that is false.
    if (value.is_boolean()) terms &= static_cast<SearchQuery::Mask>(~query_.terms_for(""));
    matched |= query_.match_text(text, terms);
  }

  const SearchQuery& query_;
  const std::set<std::string>& skipped_;
};

}  // namespace

SearchQuery::Mask match_value(const SearchQuery& query, const detail::MessageType& type, const detail::Json& value,
                              const std::set<std::string>& skipped) {
  ValueWalk walk(query, skipped);
  walk.visit_members(value, &type, fold_case(type.name));
  return walk.matched;
}

}  // namespace mayfly::tool
