#pragma once

#include <gtest/gtest.h>

#include <stdexcept>
#include <string>
#include <vector>

#include "inspector/inspection.h"
#include "json/json_document.h"

namespace mayfly {

/// A part of an answer.
class Answer {
 public:
  explicit Answer(detail::Json json, std::string key = "") : json_(std::move(json)), key_(std::move(key)) {}

  Answer operator[](std::string_view key) const {
    const detail::Json* member = detail::find_member(json_, key);
    return Answer(member != nullptr ? *member : detail::Json{});
  }
  Answer operator[](std::size_t index) const { return Answer(json_.at(index)); }

  [[nodiscard]] std::vector<Answer> items() const {
    std::vector<Answer> items;
    for (const auto& item : json_.items()) items.emplace_back(item.value(), item.key());
    return items;
  }
  [[nodiscard]] const std::string& key() const { return key_; }
  [[nodiscard]] std::string text() const { return detail::scalar_text(json_); }
  [[nodiscard]] std::uint64_t number() const { return text().empty() ? 0 : std::stoull(text()); }
  [[nodiscard]] std::string json() const { return detail::to_text(json_); }

 private:
  detail::Json json_;
  std::string key_;
};

/// Asks what the page would.
class Asker {
 public:
  using Parameters = tool::Parameters;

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
    return Answer(detail::parse_json(reply.body.substr(0, reply.body.find('\n'))).root);
  }

  Answer at(std::uint64_t tick, const std::string& question, Parameters parameters = {}) {
    parameters.emplace("tick", std::to_string(tick));
    return (*this)(question, parameters);
  }

  Answer history(std::uint64_t tick, const std::string& entity, const std::string& component, const std::string& path,
                 const std::string& client = "") {
    const Parameters field{{"entity", entity}, {"component", component}, {"path", path}, {"client", client}};
    at(tick, "history", field);
    catch_up();
    return at(tick, "history", field);
  }

  Answer search(const std::string& text, const std::string& client = "") {
    const Parameters parameters{{"search", text}, {"client", client}};
    (*this)("search", parameters);
    catch_up();
    return (*this)("search", parameters);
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
