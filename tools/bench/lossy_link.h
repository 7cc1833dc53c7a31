#pragma once

#include <chrono>
#include <thread>

namespace bench {

/// Moves this thread, and any that it starts later, to a new network namespace with one TUN device at `address`.
/// Returns the device's descriptor. Throws std::system_error.
int move_to_own_network(const char* address);

/// Forwards IP packets between two TUN devices, with delay and loss. It does not need netem, which many kernels lack.
class LossyLink {
 public:
  struct Conditions {
    /// Delay and loss apply in each direction.
    std::chrono::milliseconds delay;
    double loss;
  };

  LossyLink(int first_device, int second_device, Conditions conditions);

 private:
  std::jthread first_way_;
  std::jthread second_way_;
};

}  // namespace bench
