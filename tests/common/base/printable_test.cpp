#include "base/printable.h"

#include <gtest/gtest.h>

namespace mayfly::detail {
namespace {

TEST(Printable, NothingIsEscapedTwice) {
  for (const std::string& text : {std::string("Say \"hi\"..."), std::string("a\nb\\"), std::string(999, '\x1b'),
                                  std::string(5000, '\xff'), std::string(5000, '"')}) {
    EXPECT_EQ(ensure_printable(printable(text)), printable(text));
  }
}

TEST(Printable, ACharacterThatIsCutShortIsEscaped) {
  EXPECT_EQ(printable("abcdef\xcc"), "abcdef\\xcc");
  EXPECT_EQ(printable("\xf0 and more"), "\\xf0 and more");
  EXPECT_EQ(printable(std::string(999, 'a') + "é"), std::string(999, 'a') + "\\xc3...");
}

TEST(Printable, WhatWasNotMadeSafeIsMadeSo) {
  EXPECT_EQ(ensure_printable("a\nb"), "a\\nb");
  EXPECT_EQ(ensure_printable(std::string(2000, 'a') + '\x1b'), std::string(1000, 'a') + "...");
  EXPECT_EQ(ensure_printable(std::string(5000, 'a')), std::string(1000, 'a') + "...");
}

}  // namespace
}  // namespace mayfly::detail
