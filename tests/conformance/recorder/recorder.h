#pragma once

#include <gtest/gtest.h>

#include <deque>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "conformance/adapters/cpp_adapter.h"
#include "mayfly/testing.h"

namespace mayfly::conformance {

/// Connects the C++ adapter to a rig's server, and writes each line that the adapter is given to a script. The driver
/// turns the script into a case.
class Recorder {
 public:
  /// The script is NAME.txt, in the folder that MAYFLY_SCRIPTS names.
  Recorder(testing::Rig& rig, const std::string& name) : rig_(rig), machine_(detail::add_machine(rig)) {
    const char* folder = std::getenv("MAYFLY_SCRIPTS");
    if (folder == nullptr) throw std::runtime_error("set MAYFLY_SCRIPTS to a folder");
    script_.open(std::filesystem::path(folder) / (name + ".txt"));
    script_ << "case " << name << '\n';
  }

  [[nodiscard]] CppAdapter& adapter() { return adapter_; }

  /// For a line that only the driver reads.
  void note(const std::string& line) { script_ << line << '\n'; }

  void run(const std::vector<std::string>& lines) {
    queue_.assign(lines.begin(), lines.end());
    while (const std::optional<std::string> line = next_line()) {
      adapter_.execute(*line);
      handle_output(line->starts_with("connect"));
    }
  }

  /// Brings the adapter up to the rig's time, and gives it what the server has sent.
  void catch_up() {
    const auto elapsed = std::chrono::floor<std::chrono::milliseconds>(rig_.now() - time_);
    time_ += elapsed;
    if (elapsed.count() != 0) run({"wait " + std::to_string(elapsed.count())});
    machine_->poll();
    // Delivering can open a link.
    for (std::size_t number = 1; number <= links_.size(); ++number) deliver(number);
    for (Bridge& link : links_) forward(link);
  }

  /// Closes the newest link, with no goodbye.
  void cut() {
    Bridge& link = links_.back();
    if (!link.socket || std::exchange(link.is_dead, true)) return;
    link.socket->abort();
    run({"cut " + std::to_string(links_.size())});
  }

  /// The newest link carries nothing more, and neither end is told.
  void vanish() { links_.back().is_dead = links_.back().is_dead || links_.back().socket; }

  bool holds_input = false;
  bool holds_output = false;
  /// Until then, new links are not accepted.
  TimePoint unreachable_until{};

 private:
  struct Bridge {
    TimePoint accept_at;
    std::shared_ptr<detail::Link> socket{};
    std::string unsent{};
    bool is_closed_by_client = false;
    bool is_dead = false;
  };

  /// Clients differ in how soon they reconnect, so a case accepts the link only when any client has opened it.
  static constexpr std::chrono::milliseconds reconnect_allowance{300};

  std::optional<std::string> next_line() {
    if (queue_.empty()) return std::nullopt;
    std::string line = std::move(queue_.front());
    queue_.pop_front();
    note(line);
    return line;
  }

  void handle_output(bool is_asked_for) {
    std::istringstream lines(output_.str());
    output_.str("");
    for (std::string line; std::getline(lines, line);) {
      const Words words = words_of(line);
      if (words[0] == "opened") links_.push_back({time_ + (is_asked_for ? Duration{} : reconnect_allowance)});
      if (words[0] != "sent" && words[0] != "closed") continue;
      Bridge& link = links_.at(std::stoul(words[1]) - 1);
      words[0] == "sent" ? void(link.unsent += from_word(words[2])) : void(link.is_closed_by_client = true);
      forward(link);
    }
  }

  void forward(Bridge& link) const {
    if (!link.socket || link.is_dead || holds_output) return;
    link.socket->write(std::exchange(link.unsent, {}));
    if (link.is_closed_by_client) link.socket->close();
  }

  void deliver(std::size_t number) {
    Bridge& link = links_[number - 1];
    const std::string name = std::to_string(number);
    if (link.is_dead || link.is_closed_by_client) return;
    if (!link.socket) {
      if (time_ < std::max(link.accept_at, unreachable_until)) return;
      link.socket = machine_->connect(*detail::Url::parse(rig_.server().url()));
      link.socket->input_limit = SIZE_MAX;
      run({"accept " + name});
    }
    if (holds_input) return;
    detail::ByteQueue& input = link.socket->input;
    if (!input.empty()) run({"receive " + name + " " + to_word(input.view())});
    input.consume(input.size());
    if (link.socket->end) run({"cut " + name});
    link.is_dead = link.socket->end.has_value();
  }

  testing::Rig& rig_;
  std::unique_ptr<detail::Network> machine_;
  std::ofstream script_;
  std::ostringstream output_;
  std::deque<std::string> queue_;
  CppAdapter adapter_{output_, [this] { return next_line(); }};
  std::deque<Bridge> links_;
  TimePoint time_ = rig_.now();
};

inline std::string create_line(int timeout_ms = 10'000, int reconnect_ms = 30'000) {
  return fmt::format("create {} {} 268435456 2147483648", timeout_ms, reconnect_ms);
}

template <Message T>
std::string write_line(const std::string& label, const char* type, const T& value) {
  return fmt::format("write {} {} {}", label, type, to_word(value));
}

inline std::string damage_line(const std::string& label, int amount, const char* options = "no-echo all") {
  return fmt::format("emit {} game.Damaged {} {}", label, options, to_word(game::Damaged{amount}));
}

inline std::string ping_line(int amount, int timeout_ms = 5000) {
  return fmt::format("request 0 game.Commands.Ping {} {}", timeout_ms, to_word(game::Amount{amount}));
}

inline std::string heal_line(std::uint64_t id, int amount, int timeout_ms = 5000) {
  return fmt::format("request {} game.Commands.Heal {} {}", id, timeout_ms, to_word(game::Amount{amount}));
}

/// It answers the latest request for `amount`.
inline std::string respond_line(int amount, int answer) {
  return fmt::format("respond {} game.Commands.Heal {}", amount, to_word(game::Amount{answer}));
}

}  // namespace mayfly::conformance
