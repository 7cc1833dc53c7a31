#pragma once

#include <gmock/gmock.h>

#include "support/scratch_folder.h"
#include "tools/inspector/asker.h"
#include "tools/inspector/sample.h"

namespace mayfly {

class InspectedSample : public ::testing::Test {
 protected:
  /// The clients' numbers.
  static constexpr const char* aurora = "1";
  static constexpr const char* other = "2";

  static Answer component_in(const Answer& entity, const std::string& type) {
    for (const Answer& component : entity["components"].items()) {
      if (component["type"].text() == type) return component;
    }
    return Answer({});
  }

  /// The texts under `key` in each of the answer's rows.
  static std::vector<std::string> column(const Answer& list, std::string_view key) {
    std::vector<std::string> texts;
    for (const Answer& row : list["rows"].items()) texts.push_back(row[key].text());
    return texts;
  }

  test::ScratchFolder folder;
  test::Sample sample{"sample.mayfly", "own.mayfly"};
  Asker ask{"sample.mayfly"};
};

}  // namespace mayfly
