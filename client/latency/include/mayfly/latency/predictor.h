#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "mayfly/server_clock.h"
#include "mayfly/timeline/row_blender.h"

namespace mayfly::detail {

/// Client-side prediction and reconciliation, on exact rows. An input is any bytes that the game's step understands.
///
/// In each frame: begin_frame(), and then acknowledge(), update() and smoothed() for each entity.
class Predictor {
 public:
  /// One for each predicted component.
  using Rows = std::vector<Row>;

  /// As in PredictionOptions.
  struct Options {
    Seconds smoothing{};
    double snap_distance{};
    Seconds max_lead{};
  };

  /// The game's part, for one entity.
  class Game {
   public:
    virtual ~Game() = default;
    /// Sends an input with this number, and returns it. It is the player's input if `is_players`, and otherwise empty.
    virtual std::string send_input(std::uint64_t number, bool is_players) = 0;
    /// Advances `rows` by one of the server's ticks, and rounds them as the wire does.
    virtual void step(std::string_view input, bool is_replay, Rows& rows) = 0;
  };

  /// The caller keeps one for each entity.
  struct State {
    struct Input {
      std::uint64_t number;
      std::string bytes;
      Rows result;
    };

    explicit State(const Rows& rows) : expected(rows), previous(rows), current(rows), errors(rows.size()) {}

    /// What the server should have after the last input that it has applied.
    Rows expected;
    // Before and after the latest input.
    Rows previous;
    Rows current;
    std::deque<Input> unacknowledged;
    std::vector<ErrorSmoother> errors;
    Seconds without_authority{};
    Seconds since_sending{};
  };

  Predictor(const ServerClock& clock, std::vector<RowBlender> blenders, const Options& options)
      : clock_(clock), blenders_(std::move(blenders)), options_(options) {}

  /// The number of mispredictions so far.
  [[nodiscard]] std::uint64_t corrections() const { return corrections_; }

  void begin_frame(Seconds dt);
  /// The server has applied the inputs up to this one.
  static void acknowledge(State& state, std::uint64_t input);
  /// Reconciles with the server's rows, and then reads, sends and applies the inputs that are due. Returns false if
  /// this client should stop predicting the entity.
  [[nodiscard]] bool update(State& state, const Rows& servers, bool has_authority, Game& game);
  /// One component at the end of this frame, with corrections smoothed. The result is valid until the next call.
  RowView smoothed(const State& state, std::size_t component);

 private:
  void reconcile(State& state, const Rows& servers, Game& game);
  void take_input(State& state, Game& game);

  const ServerClock& clock_;
  std::vector<RowBlender> blenders_;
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
