#pragma once

#include <compare>
#include <cstdint>
#include <deque>
#include <optional>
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
/// In each frame: begin_frame(), and then acknowledge(), an Update and smoothed() for each controlled entity.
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
    /// As in InputStamp.
    std::uint32_t corrections = 0;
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
    std::uint32_t corrections_since_sending = 0;
    /// As InputsApplied::idle.
    bool is_server_idle = false;
  };

  /// The game's rows and rules, for one controlled entity.
  class Game {
   public:
    virtual ~Game() = default;
    /// Reads the server's value. False means that the row is gone.
    virtual bool read(Key key, Row& servers) = 0;
    /// Whether a difference between the two counts in corrections().
    virtual bool is_misprediction(Key key, RowView expected, RowView servers) = 0;
    /// Null if the game has no rule for the component.
    virtual const RowTeleports* teleports(Key key) = 0;
    /// The row is no longer predicted.
    virtual void release(Key key) = 0;
  };

  /// What the game must do before it asks for the next task.
  struct Task {
    enum class Kind : std::uint8_t {
      /// Send the player's input with this number, and set its `bytes`.
      SendInput,
      /// Send an empty input with this number.
      SendEmptyInput,
      /// Advance the `current` rows by one of the server's ticks, set their `last_input`, and add missing parts.
      Step,
      /// The same, for an input that has run before.
      Replay,
    };

    Kind kind;
    Input* input;
  };

  /// One entity's work in one frame. It reconciles with the server's rows, and then reads, sends and applies the inputs
  /// that are due. The game pulls the tasks, so that a binding needs no callbacks.
  class Update {
   public:
    Update(Predictor& predictor, State& state, bool has_authority, Game& game);

    /// After it has returned nothing, call finish().
    std::optional<Task> next();
    /// Returns false if this client should stop predicting the entity.
    [[nodiscard]] bool finish();

   private:
    /// Returns true if the inputs must be replayed.
    bool reconcile();
    void finish_replay();
    std::optional<Task> take_input();
    void keep_results(Input& input) const;
    void find_teleports();

    Predictor& predictor_;
    State& state_;
    Game& game_;
    bool has_authority_;
    int inputs_left_;
    std::optional<Task> task_;
    Input new_input_{};
    bool is_replaying_ = false;
    std::size_t replayed_ = 0;
    /// Each part's row from before the replay.
    std::vector<Row> wrong_rows_;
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
  /// The row at the end of this frame, with corrections smoothed. The result is valid until the next call.
  RowView smoothed(const Part& part);

 private:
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
