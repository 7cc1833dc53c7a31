
#include <iostream>
#include <optional>
#include <thread>

#include "captures/commands.h"
#include "flags/exit_status.h"
#include "inspect.h"
#include "live_capture.h"
#include "page_server.h"
#include "platform/process.h"

namespace mayfly::tool {
namespace {

/// The polling period for the file, the server and signals. An HTTP request wakes the loop at once.
constexpr Duration idle_period = std::chrono::milliseconds{10};
/// The longest that background reading may delay a request.
constexpr Duration work_period = std::chrono::milliseconds{2};

class Inspector {
 public:
  Inspector(const InspectOptions& options, const Terminal& terminal) : options_(options), terminal_(terminal) {}

  void run() {
    const bool is_live = options_.source.find("://") != std::string::npos;
    // Bind first, so that a port in use is reported before the long scan.
    const Result<std::string> address = page_.listen(options_.listen);
    if (!address) throw detail::CaptureError(address.error());
    Inspection inspection(is_live ? connect() : open_file(), options_.connection, is_live);
    const detail::Registration signals = network_->watch_signals(detail::stop_signals, [this] { is_stopped_ = true; });
    terminal_.warn("inspecting " + inspection.source() + "; open this address, and stop with Ctrl-C");
    std::cout << *address << '/' << std::endl;  // NOLINT(performance-avoid-endl): a script may be waiting for it
    while (!is_stopped_) step(inspection);
  }

 private:
  [[nodiscard]] detail::CaptureReader open_file() const {
    detail::CaptureReader file(options_.source, terminal_.progress);
    file.stop_reporting_progress();
    if (!file.warning().empty()) terminal_.warn(file.warning());
    return file;
  }

  detail::CaptureReader connect() {
    ClientOptions client = options_.client;
    client.url = options_.source;
    if (client.join_payload.empty())
      client.join_payload = "inspect-" + std::to_string(detail::process_id()) + " " + std::string(inspector_attribute);
    live_.emplace(detail::make_socket_network(), std::move(client));
    constexpr int usual_steps = 300;
    for (int steps = 0; !live_->has_begun(); ++steps) {
      if (live_->end()) throw detail::CaptureError(ErrorCode::ConnectFailed, *live_->end());
      if (steps == usual_steps) terminal_.warn("waiting for the server's next tick");
      std::this_thread::sleep_for(idle_period);
      live_->step();
    }
    return live_->open();
  }

  void step(Inspection& inspection) {
    network_->poll();
    if (live_) live_->step();
    if (live_ && live_->end() && !std::exchange(has_told_end_, true)) {
      terminal_.warn(*live_->end());
      inspection.note_end(*live_->end());
    }
    const TimePoint deadline = network_->now() + work_period;
    bool is_busy = inspection.work(network_->now());
    while (is_busy && network_->now() < deadline) is_busy = inspection.work(network_->now());
    page_.answer_requests(inspection, is_busy ? Duration::zero() : idle_period);
  }

  const InspectOptions& options_;
  const Terminal& terminal_;
  /// Used for signals and the clock.
  std::unique_ptr<detail::Network> network_ = detail::make_socket_network();
  std::optional<LiveCapture> live_;
  PageServer page_;
  bool is_stopped_ = false;
  bool has_told_end_ = false;
};

}  // namespace

int inspect(const InspectOptions& options) {
  return run_on_captures([&options](const Terminal& terminal) {
    Inspector(options, terminal).run();
    return 0;
  });
}

}  // namespace mayfly::tool
