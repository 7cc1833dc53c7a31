#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "mayfly/wire.pb.h"
#include "schema/model.h"

namespace mayfly::detail {

/// Writes address columns and blobs by their index in the server's schema. This maps a capture's writes to another
/// version of the schema, dropping writes to anything that it lacks.
class WriteTranslator {
 public:
  /// The schemas must be compatible. Throws CaptureError if a field's precision differs.
  WriteTranslator(const SchemaModel& recorded, const SchemaModel& present);

  /// Translates an encoded PeerFrame.
  [[nodiscard]] std::string translate(const std::string& frame) const;

 private:
  /// Maps each recorded index to the current one.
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
