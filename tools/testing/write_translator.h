#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "mayfly/wire.pb.h"
#include "schema/model.h"

namespace mayfly::detail {

/// Writes address the columns and blobs of the server's schema, so those of a capture must be readdressed for another
/// version of it. Writes to what that lacks are dropped.
class WriteTranslator {
 public:
  /// The two are compatible. Throws CaptureError if a field has another precision.
  WriteTranslator(const SchemaModel& recorded, const SchemaModel& present);

  /// Of a PeerFrame's bytes.
  [[nodiscard]] std::string translate(const std::string& frame) const;

 private:
  /// By recorded index, the present one.
  struct Leaves {
    std::vector<std::optional<std::uint32_t>> columns;
    std::vector<std::optional<std::uint32_t>> blobs;
  };

  static void translate(const Leaves& leaves, wire::Write& write);

  bool is_same_;
  /// By id, for the components that both have.
  std::map<std::uint32_t, Leaves> components_;
};

}  // namespace mayfly::detail
