#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "mayfly/capture.pb.h"
#include "peers/entity_store.h"
#include "schema/model.h"

namespace mayfly::detail {

class TickProcessor;

/// Gives a re-run's server the answers that the recorded server's store gave. It throws CaptureError.
class RecordedStore final : public EntityStore {
 public:
  /// Fills the server's world as the store did. `first` is from the first tick, and `model` is the recorded server's.
  RecordedStore(TickProcessor& processor, const capture::StoreAnswers& first, const SchemaModel& model);

  /// Call it before each tick.
  void set_answers(const capture::StoreAnswers& answers);

  [[nodiscard]] bool is_new() const override { return is_new_; }
  Result<> flush() override;

  [[nodiscard]] bool is_recorded() const override { return true; }
  [[nodiscard]] bool is_shared() const override { return is_shared_; }
  [[nodiscard]] bool has_acquired(const std::string& key) const override;
  void load(Load /*order*/) override {}
  Result<std::optional<Saved>> find(const std::string& key) override;
  [[nodiscard]] std::uint64_t committed_tick() const override { return answers_.committed_tick(); }
  void note_loaded(std::uint64_t /*entity*/) override {}
  void begin_tick(bool is_last) override;
  void note_frame(bool /*is_finished*/) override {}
  void end_tick(TimePoint now) override;
  void poll(TimePoint /*now*/) override {}
  Result<> finish() override { return {}; }

 private:
  /// Whether the server could have been given this id, and will not give it to a new entity.
  [[nodiscard]] bool is_stored_id(std::uint64_t id) const;

  TickProcessor& processor_;
  bool is_new_;
  bool is_shared_;
  /// Look-ups are removed as they are used.
  capture::StoreAnswers answers_;
};

}  // namespace mayfly::detail
