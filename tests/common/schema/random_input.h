#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <memory>
#include <string>

#include "support/seeds.h"

namespace google::protobuf {
class Message;
}

namespace mayfly::test {

/// While it lives, a failure names its seed.
class Random {
 public:
  explicit Random(std::uint32_t seed) : dice_(seed), trace_(__FILE__, __LINE__, "seed " + std::to_string(seed)) {}

  std::uint64_t bits() { return dice_.bits(); }
  std::uint64_t below(std::uint64_t limit) { return bits() % limit; }

  /// `bytes` after a few small accidents.
  std::string mutate(std::string bytes);

 private:
  Dice dice_;
  ::testing::ScopedTrace trace_;
};

/// An empty DynamicMessage of a type in everything.proto.
std::unique_ptr<google::protobuf::Message> dynamic_message(const std::string& name);

/// With maps in the order of their keys, as Mayfly writes them.
std::string serialise(const google::protobuf::Message& message);

/// As Protobuf itself encodes it. `name` includes the package.
std::string random_message(const std::string& name, Random& random);

inline std::string random_everything(Random& random) { return random_message("everything.Everything", random); }

}  // namespace mayfly::test
