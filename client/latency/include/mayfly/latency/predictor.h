#pragma once

#include <compare>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mayfly/server_clock.h"
#include "mayfly/timeline/row_blender.h"

namespace mayfly::detail {

/// Client-side prediction and reconciliation, on exact rows. An input is any bytes that the game's step understands,
/// and a step may change the rows of any entities.
///
/// In each frame: begin_frame(), and then acknowledge(), update() and smoothed() for each controlled entity.
class Predictor {
 public:
  /// As in PredictionOptions.
  struct Options {
    Seconds smoothing{};
    double snap_distance{};
    Seconds max_lead{};
  };

  /// Names a row. `entity` is any handle that the game understands.
  struct Key {
    std::uint64_t entity;
    std::uint32_t component;

    auto operator<=>(const Key&) const = default;
  };

  /// One predicted row.
  struct Part {
    Key key;
    const RowBlender* blender;
    /// What the server should have after the last input that it has applied.
    Row expected;
    // Before and after the latest input.
    Row previous;
    Row current;
    /// The latest input that changes the row.
    std::uint64_t last_input = 0;
    ErrorSmoother error{};
    /// The row has snapped in this frame.
    bool teleported = false;
  };

  struct Input {
    std::uint64_t number;
    std::string bytes;
    std::vector<std::pair<Key, Row>> results{};
  };

  /// The caller keeps one for each controlled entity.
  struct State {
    [[nodiscard]] Part* find(Key key);
    /// Starts predicting a row from the server's value.
    Part& add(Key key, const RowBlender& blender, const Row& servers);

    std::deque<Part> parts;
    std::deque<Input> unacknowledged;
    std::uint64_t last_input = 0;
    Seconds without_authority{};
    Seconds since_sending{};
    /// As InputsApplied::idle.
    bool is_server_idle = false;
  };

  /// The game's part, for one controlled entity.
  class Game {
   public:
    virtual ~Game() = default;
    /// Sends an input with this number, and returns it. It is the player's input if `is_players`, and otherwise empty.
    virtual std::string send_input(std::uint64_t number, bool is_players) = 0;
    /// Advances the `current` rows by one of the server's ticks, and sets their `last_input`. It adds missing parts.
    virtual void step(const Input& input, bool is_replay) = 0;
    /// Reads the server's value. False means that the row is gone.
    virtual bool read(Key key, Row& servers) = 0;
    /// Whether a difference between the two counts in corrections().
    virtual bool is_misprediction(Key key, RowView expected, RowView servers) = 0;
    /// Null if the game has no rule for the component.
    virtual const RowTeleports* teleports(Key key) = 0;
    /// The row is no longer predicted.
    virtual void release(Key key) = 0;
  };

  Predictor(const ServerClock& clock, const Options& options) : clock_(clock), options_(options) {}

  /// The number of mispredictions so far.
  [[nodiscard]] std::uint64_t corrections() const { return corrections_; }

  void begin_frame(Seconds dt);
  /// The server has dealt with the inputs up to this one. Calls `on_input` for each.
  template <class OnInput>
  static void acknowledge(State& state, std::uint64_t last, OnInput on_input) {
    for (auto& sent = state.unacknowledged; !sent.empty() && sent.front().number <= last; sent.pop_front()) {
      on_input(std::as_const(sent.front()));
      for (auto& [key, row] : sent.front().results) {
        if (Part* part = state.find(key)) part->expected = std::move(row);
      }
    }
  }
  /// Reconciles with the server's rows, and then reads, sends and applies the inputs that are due. Returns false if
  /// this client should stop predicting the entity.
  [[nodiscard]] bool update(State& state, bool has_authority, Game& game);
  /// The row at the end of this frame, with corrections smoothed. The result is valid until the next call.
  RowView smoothed(const Part& part);

 private:
  void reconcile(State& state, Game& game);
  void replay(State& state, Game& game);
  void take_input(State& state, Game& game);
  static void run_step(State& state, Input& input, bool is_replay, Game& game);

  const ServerClock& clock_;
  Options options_;

  Seconds dt_{};
  int inputs_due_ = 0;
  /// How far the latest input reaches past the end of this frame.
  Seconds ahead_{};
  std::uint64_t last_input_ = 0;
  std::uint64_t corrections_ = 0;
  Row result_;
};

}  // namespace mayfly::detail
