#include <algorithm>
#include <cmath>
#include <iterator>
#include <nlohmann/json.hpp>

#include "base/byte_order_mark.h"
#include "base/printable.h"
#include "json.h"

namespace mayfly::detail {
namespace {

/// Above what the deepest valid value needs, and far below what would exhaust the stack.
constexpr std::size_t max_depth = 256;

/// The parser tells its handler no positions, so its input does.
struct TellingIterator {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  reference operator*() const { return *at; }
  TellingIterator& operator++() {
    ++at;
    ++*read;
    return *this;
  }
  bool operator==(const TellingIterator& other) const { return at == other.at; }

  std::string_view::const_iterator at;
  std::size_t* read;
};

/// Leaves out the exception's id and place, and the quotation of all that was read since the last string.
std::string cause_of(std::string message, const std::string& last_read) {
  const std::string quotation = "; last read: '" + last_read + "'";
  if (const std::size_t start = message.find(quotation); start != std::string::npos) {
    message.erase(start, quotation.size());
  }
  const std::size_t dash = message.find(" - ");
  return printable(message.substr(dash != std::string::npos ? dash + 3 : message.find("] ") + 2));
}

class TreeBuilder final : public nlohmann::json::json_sax_t {
 public:
  TreeBuilder(std::string_view text, const StreamedList& streamed)
      : text_(text), streamed_(streamed), token_end_(text.size() - without_byte_order_mark(text).size()) {}

  Json build() && {
    nlohmann::json::sax_parse(TellingIterator{text_.begin(), &read_}, TellingIterator{text_.end(), &read_}, this);
    // The parser takes a NUL for the end.
    if (const std::size_t nul = text_.find('\0'); nul != std::string_view::npos) {
      throw JsonError(nul, "not valid JSON: unexpected NUL byte; expected end of input");
    }
    return std::move(root_);
  }

  bool null() override { return finish(start(Json::Kind::Null)); }
  bool boolean(bool value) override { return finish(start(Json::Kind::Bool, value ? "true" : "false")); }
  bool number_integer(number_integer_t /*value*/) override { return number(); }
  bool number_unsigned(number_unsigned_t /*value*/) override { return number(); }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return number(); }
  bool string(string_t& value) override { return finish(start(Json::Kind::String, value)); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return open(Json::Kind::Object); }
  bool start_array(std::size_t /*size*/) override { return open(Json::Kind::List); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }
  bool key(string_t& value) override {
    key_ = value;
    key_offset_ = pass_token();
    return true;
  }
  bool parse_error(std::size_t position, const std::string& last_read,
                   const nlohmann::json::exception& error) override {
    throw JsonError(std::min(position - 1, text_.size()), "not valid JSON: " + cause_of(error.what(), last_read));
  }

 private:
  /// Returns where the token that was just read starts.
  std::size_t pass_token() { return text_.find_first_not_of(" \t\r\n,:", std::exchange(token_end_, read_)); }

  Json start(Json::Kind kind, std::string text = {}) {
    return {kind, std::move(text), {}, std::exchange(key_, {}), pass_token(), key_offset_};
  }

  bool number() {
    Json value = start(Json::Kind::Number);
    value.text = text_.substr(value.offset, text_.find_first_not_of("0123456789+-.eE", value.offset) - value.offset);
    return finish(std::move(value));
  }

  bool open(Json::Kind kind) {
    open_.push_back(start(kind));
    if (open_.size() > max_depth) throw JsonError(open_.back().offset, "the value is nested too deeply");
    return true;
  }

  bool close() {
    token_end_ = read_;
    Json value = std::move(open_.back());
    open_.pop_back();
    return finish(std::move(value));
  }

  bool finish(Json value) {
    if (open_.empty()) {
      root_ = std::move(value);
    } else if (streamed_.take && open_.size() == 2 && open_[1].kind == Json::Kind::List &&
               open_[1].key == streamed_.key) {
      streamed_.take(value);
    } else {
      open_.back().items.push_back(std::move(value));
    }
    return true;
  }

  std::string_view text_;
  const StreamedList& streamed_;
  std::size_t read_ = 0;
  std::size_t token_end_;
  std::string key_;
  std::size_t key_offset_ = 0;
  std::vector<Json> open_;
  Json root_;
};

void append_string(const std::string& text, std::string& out) {
  const auto is_plain = [](char letter) { return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\'; };
  if (std::ranges::all_of(text, is_plain)) {
    out.append("\"").append(text).append("\"");
  } else {
    out += nlohmann::json(text).dump(-1, ' ', /*ensure_ascii=*/true, nlohmann::json::error_handler_t::replace);
  }
}

void append_value(const Json& value, std::string& out) {
  if (value.kind == Json::Kind::String) {
    append_string(value.text, out);
    return;
  }
  if (value.kind != Json::Kind::List && value.kind != Json::Kind::Object) {
    out += value.kind == Json::Kind::Null ? "null" : value.text;
    return;
  }
  const bool is_object = value.kind == Json::Kind::Object;
  out += is_object ? '{' : '[';
  for (const Json& item : value.items) {
    if (&item != value.items.data()) out += ", ";
    if (is_object) {
      append_string(item.key, out);
      out += ": ";
    }
    append_value(item, out);
  }
  out += is_object ? '}' : ']';
}

}  // namespace

Json Json::real(double number) {
  return std::isfinite(number) ? Json{Kind::Number, nlohmann::json(number).dump()} : Json{};
}

Json parse_json(std::string_view text, const StreamedList& streamed) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF") ||
      text.substr(0, 2).find('\0') != std::string_view::npos) {
    throw JsonError(0, "this is UTF-16 or binary data; save it as UTF-8");
  }
  return TreeBuilder(text, streamed).build();
}

std::string to_text(const Json& value) {
  std::string text;
  append_value(value, text);
  return text;
}

}  // namespace mayfly::detail
