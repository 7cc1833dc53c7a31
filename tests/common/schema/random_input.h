#pragma once

#include <cstdint>
#include <memory>
#include <random>
#include <string>

namespace google::protobuf {
class Message;
}

namespace mayfly::test {

/// The same on every run, unless MAYFLY_TEST_SEED is set. It prints its seed.
class Random {
 public:
  Random();

  std::uint64_t bits() { return engine_(); }
  std::uint64_t below(std::uint64_t limit) { return engine_() % limit; }

  /// `bytes` after a few small accidents.
  std::string mutate(std::string bytes);

 private:
  std::mt19937_64 engine_;
};

/// An empty DynamicMessage of a type in everything.proto.
std::unique_ptr<google::protobuf::Message> dynamic_message(const std::string& name);

/// With maps in the order of their keys, as Mayfly writes them.
std::string serialise(const google::protobuf::Message& message);

/// An everything.Everything, as Protobuf itself encodes it.
std::string random_everything(Random& random);

}  // namespace mayfly::test
