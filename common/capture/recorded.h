#pragma once

#include <memory>

#include "mayfly/capture.pb.h"
#include "protocol/client_replica.h"

namespace mayfly::detail {

/// The state of the peer that made a capture, rebuilt without game code from a keyframe and the records after it.
/// Readers use it to seek. The writer thread uses it to make the keyframes that are too slow for the game's thread.
class Recorded {
 public:
  /// Null if the keyframe is malformed. `model` is the header's.
  static std::unique_ptr<Recorded> load(const capture::Header& header, std::shared_ptr<const SchemaModel> model,
                                        const capture::Keyframe& keyframe);
  virtual ~Recorded() = default;

  /// Returns false if the record is malformed, after which nothing more may be applied. `handle`, unless it is null,
  /// receives each tick's changes.
  [[nodiscard]] virtual bool apply(const capture::Record& record, const ChangeHandler& handle) = 0;
  /// Fills in everything except the keyframe's moment.
  virtual void save(capture::Keyframe& keyframe) = 0;
  /// Null for a client that is not connected.
  [[nodiscard]] virtual ClientReplica* replica() = 0;
};

}  // namespace mayfly::detail
