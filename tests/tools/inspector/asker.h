#pragma once

#include <gtest/gtest.h>

#include <stdexcept>
#include <string>
#include <vector>

#include "inspector/inspection.h"

namespace mayfly {

/// A part of an answer.
class Answer {
 public:
  explicit Answer(detail::Json json) : json_(std::move(json)) {}

  Answer operator[](std::string_view key) const {
    const detail::Json* member = json_.find(key);
    return Answer(member != nullptr ? *member : detail::Json{});
  }
  Answer operator[](std::size_t index) const { return Answer(json_.items.at(index)); }

  [[nodiscard]] std::vector<Answer> items() const { return {json_.items.begin(), json_.items.end()}; }
  [[nodiscard]] const std::string& key() const { return json_.key; }
  [[nodiscard]] const std::string& text() const { return json_.text; }
  [[nodiscard]] std::uint64_t number() const { return json_.text.empty() ? 0 : std::stoull(json_.text); }
  [[nodiscard]] std::string json() const { return to_text(json_); }

 private:
  detail::Json json_;
};

/// Asks what the page would.
class Asker {
 public:
  using Parameters = tool::Inspection::Parameters;

  explicit Asker(const std::string& file, const std::string& client = "")
      : inspection(detail::CaptureReader(file), client, /*is_live=*/false) {
    catch_up();
  }
  explicit Asker(detail::CaptureReader live) : inspection(std::move(live), "", /*is_live=*/true) { catch_up(); }

  void catch_up() {
    while (inspection.work(now)) {
    }
  }

  /// Of the map, only the line of JSON.
  Answer operator()(const std::string& question, const Parameters& parameters = {}) {
    const tool::Reply reply = inspection.answer(question, parameters);
    if (reply.status != 200) throw std::runtime_error(reply.body);
    return Answer(detail::parse_json(reply.body.substr(0, reply.body.find('\n'))));
  }

  Answer at(std::uint64_t tick, const std::string& question, Parameters parameters = {}) {
    parameters.emplace("tick", std::to_string(tick));
    return (*this)(question, parameters);
  }

  Answer history(std::uint64_t tick, const std::string& entity, const std::string& component, const std::string& path) {
    const Parameters field{{"entity", entity}, {"component", component}, {"path", path}};
    at(tick, "history", field);
    catch_up();
    return at(tick, "history", field);
  }

  std::vector<std::string> notices() {
    std::vector<std::string> texts;
    for (const Answer& notice : (*this)("status")["notices"].items()) texts.push_back(notice.text());
    return texts;
  }

  tool::Inspection inspection;
  TimePoint now{};
};

}  // namespace mayfly
