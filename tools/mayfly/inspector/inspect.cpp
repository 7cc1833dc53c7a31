#include <functional>
#include <iostream>
#include <nlohmann/json.hpp>
#include <optional>
#include <thread>

#include "base/printable.h"
#include "captures/commands.h"
#include "flags/exit_status.h"
#include "inspect.h"
#include "inspected_rooms.h"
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
    // Bind first, so that a port in use is reported before the long scan.
    const Result<std::string> address = page_.listen(options_.listen);
    if (!address) throw detail::CaptureError(address.error());
    options_.source.find("://") != std::string::npos ? connect() : open_file();
    const detail::Registration signals = network_->watch_signals(detail::stop_signals, [this] { is_stopped_ = true; });
    terminal_.warn("inspecting " + detail::printable(options_.source) + "; open this address, and stop with Ctrl-C");
    std::cout << *address << '/' << std::endl;  // NOLINT(performance-avoid-endl): a script may be waiting for it
    while (!is_stopped_) step();
  }

 private:
  void open_file() {
    detail::CaptureReader file(options_.source, terminal_.progress);
    file.stop_reporting_progress();
    if (!file.warning().empty()) terminal_.warn(file.warning());
    file_.emplace(std::move(file), options_.connection, /*is_live=*/false);
  }

  void connect() {
    if (!options_.connection.empty())
      refuse_request("--client is for a client's own capture; pick a server's client in the page");
    ClientOptions client = options_.client;
    client.url = options_.source;
    if (client.join_payload.empty())
      client.join_payload = "inspect-" + std::to_string(detail::process_id()) + " " + std::string(inspector_attribute);
    auto live = std::make_unique<LiveInspection>(client, terminal_.warn);
    constexpr int usual_steps = 300;
    for (int steps = 0; live->inspection() == nullptr && !live->capture().end(); ++steps) {
      if (steps == usual_steps) terminal_.warn("waiting for the server's next tick");
      std::this_thread::sleep_for(idle_period);
      live->step();
    }
    if (live->inspection() == nullptr) {
      if (client.room || !live->capture().has_no_such_room())
        throw detail::CaptureError(ErrorCode::ConnectFailed, *live->capture().end());
      rooms_.emplace(client, terminal_.warn, nullptr);
    } else if (client.room) {
      rooms_.emplace(client, terminal_.warn, std::move(live));
    } else {
      server_ = std::move(live);
    }
  }

  void step() {
    network_->poll();
    if (server_) server_->step();
    if (rooms_) rooms_->step();
    const TimePoint deadline = network_->now() + work_period;
    bool is_busy = work();
    while (is_busy && network_->now() < deadline) is_busy = work();
    page_.answer_requests(std::bind_front(&Inspector::answer, this), is_busy ? Duration::zero() : idle_period);
  }

  bool work() { return rooms_ ? rooms_->work(network_->now()) : inspection().work(network_->now()); }

  Reply answer(std::string_view route, const Parameters& parameters) {
    if (rooms_) return rooms_->answer(route, parameters);
    return route == "host" ? Reply::json({{"hasRooms", false}, {"room", ""}}) : inspection().answer(route, parameters);
  }

  Inspection& inspection() { return server_ ? *server_->inspection() : *file_; }

  const InspectOptions& options_;
  const Terminal& terminal_;
  /// Used for signals and the clock.
  std::unique_ptr<detail::Network> network_ = detail::make_socket_network();
  // Exactly one of these three is set.
  std::optional<Inspection> file_;
  std::unique_ptr<LiveInspection> server_;
  std::optional<InspectedRooms> rooms_;
  PageServer page_;
  bool is_stopped_ = false;
};

}  // namespace

int inspect(const InspectOptions& options) {
  return run_on_captures([&options](const Terminal& terminal) {
    Inspector(options, terminal).run();
    return 0;
  });
}

}  // namespace mayfly::tool
