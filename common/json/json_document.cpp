#include "json_document.h"

#include <algorithm>
#include <utility>

#include "base/byte_order_mark.h"
#include "base/printable.h"

namespace mayfly::detail {
namespace {

/// Enough for the deepest valid value, and too little to overflow the stack.
constexpr std::size_t max_depth = 256;

/// Strips the exception id, the position and the "last read" text from nlohmann's message.
std::string cause_of(std::string message, const std::string& last_read) {
  const std::string quotation = "; last read: '" + last_read + "'";
  if (const std::size_t start = message.find(quotation); start != std::string::npos)
    message.erase(start, quotation.size());
  const std::size_t dash = message.find(" - ");
  return printable(message.substr(dash != std::string::npos ? dash + 3 : message.find("] ") + 2));
}

/// nlohmann's own builder drops positions, repeated keys and a number's text, and takes quadratic time on an object.
class DocumentBuilder final : public Json::json_sax_t {
 public:
  DocumentBuilder(std::string_view text, const StreamedList& streamed)
      : text_(text), streamed_(streamed), token_end_(text.size() - without_byte_order_mark(text).size()) {}

  JsonDocument document;

  bool null() override { return scalar(nullptr); }
  bool boolean(bool value) override { return scalar(value); }
  // Called only for a number with a minus sign.
  bool number_integer(number_integer_t value) override {
    return scalar(value != 0 ? Json(value) : verbatim_number("-0"));
  }
  bool number_unsigned(number_unsigned_t value) override { return scalar(value); }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override {
    return add(verbatim_number(next_token()));
  }
  bool string(string_t& value) override { return scalar(value); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return open(nullptr); }
  bool start_array(std::size_t /*size*/) override { return open(Json::array()); }
  bool end_object() override { return close(object_of(std::move(open_.back().members))); }
  bool end_array() override { return close(std::move(open_.back().list)); }
  bool key(string_t& value) override {
    next_token();
    open_.back().members.emplace_back(value, nullptr);
    return true;
  }
  bool parse_error(std::size_t position, const std::string& last_read, const Json::exception& error) override {
    throw JsonError(std::min(position - 1, text_.size()), "not valid JSON: " + cause_of(error.what(), last_read));
  }

 private:
  /// A list or an object whose end has not been read.
  struct Container {
    /// Null for an object.
    Json list;
    JsonMembers members;
    /// The index in `offsets` of the first token inside.
    std::ptrdiff_t first_token;
  };

  /// Records the offset of the token that the parser has just accepted, since SAX events carry no position.
  std::string_view next_token() {
    const std::size_t start = document.offsets.emplace_back(text_.find_first_not_of(" \t\r\n,:]}", token_end_));
    token_end_ = start + 1;
    if (text_[start] == '"') {
      while (text_[token_end_] != '"') token_end_ += text_[token_end_] == '\\' ? 2 : 1;
      ++token_end_;
    } else if (text_[start] != '{' && text_[start] != '[') {
      token_end_ = text_.find_first_not_of(text_[start] <= '9' ? "0123456789+-.eE" : "truefalsn", start);
    }
    return text_.substr(start, token_end_ - start);
  }

  bool scalar(Json value) {
    next_token();
    return add(std::move(value));
  }

  bool open(Json list) {
    next_token();
    if (open_.size() == max_depth) throw JsonError(document.offsets.back(), "the value is nested too deeply");
    open_.push_back({std::move(list), {}, std::ssize(document.offsets)});
    return true;
  }

  bool close(Json value) {
    open_.pop_back();
    return add(std::move(value));
  }

  bool add(Json value) {
    if (open_.empty()) {
      document.root = std::move(value);
    } else if (open_.back().list.is_null()) {
      open_.back().members.back().second = std::move(value);
    } else if (streamed_.take && open_.size() == 2 && !open_[0].members.empty() &&
               open_[0].members.back().first == streamed_.key) {
      const auto first = document.offsets.begin() + open_[1].first_token;
      streamed_.take({std::move(value), {first, document.offsets.end()}});
      document.offsets.erase(first, document.offsets.end());
    } else {
      open_.back().list.push_back(std::move(value));
    }
    return true;
  }

  std::string_view text_;
  const StreamedList& streamed_;
  std::size_t token_end_;
  std::vector<Container> open_;
};

/// Adds the number of values and keys that come before `place` to `count`. Returns whether `place` was found.
bool count_tokens_before(const Json& value, JsonPlace place, std::size_t& count) {
  if (place == JsonPlace(&value)) return true;
  ++count;
  for (auto item = value.begin(); value.is_structured() && item != value.end(); ++item) {
    if (value.is_object() && place == JsonPlace(&item.key())) return true;
    count += value.is_object() ? 1 : 0;
    if (count_tokens_before(*item, place, count)) return true;
  }
  return false;
}

}  // namespace

std::size_t JsonDocument::offset_of(JsonPlace place) const {
  if (const std::size_t* offset = std::get_if<std::size_t>(&place)) return *offset;
  std::size_t count = 0;
  return count_tokens_before(root, place, count) ? offsets.at(count) : 0;
}

JsonDocument parse_json(std::string_view text, const StreamedList& streamed) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF") ||
      text.substr(0, 2).find('\0') != std::string_view::npos) {
    throw JsonError(0U, "this is UTF-16 or binary data; save it as UTF-8");
  }
  DocumentBuilder builder(text, streamed);
  Json::sax_parse(text, &builder);
  // The parser treats a NUL as the end of the input.
  if (const std::size_t nul = text.find('\0'); nul != std::string_view::npos)
    throw JsonError(nul, "not valid JSON: unexpected NUL byte; expected end of input");
  return std::move(builder.document);
}

}  // namespace mayfly::detail
