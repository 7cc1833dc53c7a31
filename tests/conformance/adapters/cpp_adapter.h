#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <ostream>
#include <string>

#include "conformance/adapters/scripted_network.h"
#include "mayfly/client.h"
#include "suite.mayfly.h"

namespace mayfly::conformance {

template <Message T>
std::string to_word(const T& value) {
  return to_word(encode(value).value());
}

/// Runs the lines of the adapter protocol on the C++ client.
class CppAdapter {
 public:
  /// Returns the next line, once the adapter has printed its answer to the last. A group reads its own lines.
  using NextLine = std::function<std::optional<std::string>()>;

  CppAdapter(std::ostream& out, NextLine next_line) : out_(out), next_line_(std::move(next_line)) {}

  void execute(const std::string& line);

  [[nodiscard]] World& world() { return client_->world(); }
  [[nodiscard]] Client& client() { return *client_; }
  const std::string& label(Entity entity);

 private:
  /// These return false for a line that is not theirs.
  bool control_client(const Words& words);
  bool change_world(const Words& words);
  bool use_commands(const Words& words);

  void create(const Words& words);
  void run_group();
  void predict(double distance);
  void print_connection();
  void print_frame();
  void print_screen();
  template <Component T>
  void print_component(const char* name);
  template <Event E>
  void print_events(const char* name);
  template <Command C>
  void print_responses(const char* name);
  void print(const auto&... words) { ((out_ << words << ' '), ...) << '\n'; }

  std::ostream& out_;
  NextLine next_line_;
  std::optional<ScriptedNetwork> network_;
  std::unique_ptr<Client> client_;
  std::map<Entity, std::string> labels_;
  std::map<std::string, Entity> entities_;
  std::map<int, CommandRequest<game::Heal>> requests_;
  bool interpolates_ = false;
  int input_count_ = 0;
};

}  // namespace mayfly::conformance
