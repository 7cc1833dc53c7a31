#pragma once

#include <memory>

#include "mayfly/capture.pb.h"
#include "protocol/client_replica.h"

namespace mayfly::detail {

/// The state of the peer that made a capture, with none of its code: what a keyframe holds, kept up by the records
/// after it. Readers seek with it, and the scribe's thread makes from it the keyframes that the game's thread has no
/// time for.
class Recorded {
 public:
  /// Null if the keyframe is malformed. `model` is the header's.
  static std::unique_ptr<Recorded> load(const capture::Header& header, std::shared_ptr<const SchemaModel> model,
                                        const capture::Keyframe& keyframe);
  virtual ~Recorded() = default;

  /// False means that the record is malformed, and that no more can follow. `handle`, which may be null, is given the
  /// changes of a record that is a tick.
  [[nodiscard]] virtual bool apply(const capture::Record& record, const ChangeHandler& handle) = 0;
  /// Fills in all but the moment.
  virtual void save(capture::Keyframe& keyframe) = 0;
  /// Null for a client that is not connected.
  [[nodiscard]] virtual ClientReplica* replica() = 0;
};

}  // namespace mayfly::detail
