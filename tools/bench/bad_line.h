#pragma once

#include <chrono>
#include <thread>

namespace bench {

/// Moves this thread, and those that it starts, to a new network namespace with one TUN device of that address. It
/// returns the device's descriptor, and throws std::system_error.
int move_to_own_network(const char* address);

/// Carries IP packets between two TUN devices, late and not all of them. It needs no netem, which many kernels lack.
class BadLine {
 public:
  struct Conditions {
    /// Each way, as is the loss.
    std::chrono::milliseconds delay;
    double loss;
  };

  BadLine(int first_device, int second_device, Conditions conditions);

 private:
  std::jthread first_way_;
  std::jthread second_way_;
};

}  // namespace bench
