#pragma once

#include <gmock/gmock.h>

#include "mayfly/core/usage_error.h"

#define EXPECT_MISUSE(statement, text) \
  EXPECT_THAT([&] { (void)(statement); }, ::testing::ThrowsMessage<mayfly::UsageError>(::testing::HasSubstr(text)))
