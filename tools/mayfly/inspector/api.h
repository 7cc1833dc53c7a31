#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "capture/playback.h"
#include "json/json.h"
#include "search_query.h"
#include "window.h"

namespace mayfly::tool {

/// Of a request to one of the page's routes.
using Parameters = std::multimap<std::string, std::string>;

struct Reply {
  static Reply json(const detail::Json& body) { return {200, "application/json", detail::to_text(body)}; }
  static Reply refusal(int status, std::string cause) { return {status, "text/plain", std::move(cause)}; }
  static Reply refusal(const detail::CaptureError& failure) {
    return refusal(failure.error().code == ErrorCode::InvalidArgument ? 400 : 422, failure.what());
  }

  int status = 200;
  std::string content_type;
  std::string body;
};

[[noreturn]] void refuse_request(const std::string& cause);

/// Reads a request's parameters. Throws CaptureError for a bad one.
class Query {
 public:
  /// `ticks` are those of the recording.
  explicit Query(const Parameters& parameters, detail::TickRange ticks = {}) : parameters_(parameters), ticks_(ticks) {}

  [[nodiscard]] std::vector<std::string> all(const std::string& name) const;
  [[nodiscard]] std::string text(const std::string& name) const;
  [[nodiscard]] std::uint64_t number(const std::string& name, std::uint64_t otherwise = 0) const;
  [[nodiscard]] std::set<std::uint64_t> numbers(const std::string& name) const;

  [[nodiscard]] std::uint64_t tick() const;
  [[nodiscard]] detail::TickRange range() const;
  [[nodiscard]] std::uint64_t parts() const;
  [[nodiscard]] Window window() const;
  /// A JSON list of strings, since a repeated URL parameter may lose its order or its duplicates.
  [[nodiscard]] std::vector<std::string> path() const;
  [[nodiscard]] SearchQuery search() const;

 private:
  const Parameters& parameters_;
  detail::TickRange ticks_;
};

}  // namespace mayfly::tool
